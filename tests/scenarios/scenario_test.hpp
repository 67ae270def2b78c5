// The fixture of the scenarios: programs with known right answers, recorded as a user would.
#pragma once

#include <functional>

#include "e2e/recording_test.hpp"
#include "report.hpp"

namespace kernscope::testing {

using ::testing::Contains;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::Eq;
using ::testing::IsEmpty;
using ::testing::SizeIs;

class ScenarioTest : public RecordingTest {
 protected:
  /// A stall of the host spoils a recording's figures, and is no fault. So the check, which makes
  /// its own recordings, is run until it passes, and only the failures of its last try count.
  static void until_clean(const std::function<void()>& check);

  Report report_on(const Words& command, const Words& options = {}) const;
  Report scenario(const std::string& name, const std::string& form = "",
                  const Words& options = {}) const;
};

/// A file of tests/scenarios/programs, as the build has copied it.
std::string program_source(const std::string& name);

/// "gaps.cu:41", for the line of a scenario whose comment is @mark.
std::string line_of(const std::string& mark);

/// Matches a time that differs from `expected` by at most that share of it, or else by `slack`.
::testing::Matcher<Ns> within(int percent, Ns expected, Ns slack = 0);

/// Matches the time of so many steps, in each of which the host waits for that much GPU work.
::testing::Matcher<Ns> steps_of(int steps, Ns gpu_time);

/// The saving of the finding is what the fixed form really saves, within 20%.
void expect_saving(const std::string& id, const Report& slow, const Report& fixed);

}  // namespace kernscope::testing
