#pragma once

#include <unistd.h>

#include <functional>

#include "recording_test.hpp"
#include "support/process.hpp"

namespace kernscope::testing {

inline constexpr int usual_exit_code = 5;

inline Words troubled(const Words& arguments) {
  return Words{program("troubled")} + arguments;
}

/// Whether it comes true within 30 seconds.
inline bool comes_true(const std::function<bool()>& condition) {
  for (int attempt = 0; attempt < 15'000; ++attempt) {
    if (condition()) return true;
    usleep(2000);
  }
  return false;
}

inline bool ends(long pid) {
  return comes_true([&] { return !is_running(pid); });
}

class ReliabilityTest : public RecordingTest {
 protected:
  bool has_notice(const std::string& words) const {
    return eventually("SELECT count(*) > 0 FROM notices WHERE instr(text, '" + words + "')");
  }

  long program_pid() const { return number("SELECT program FROM _run"); }
  long collector_pid() const { return number("SELECT collector FROM _run"); }

  /// On one line, however it was wrapped.
  std::string report() const {
    Outcome outcome = run(kernscope({"report", file}));
    EXPECT_EQ(outcome.exit_code, 0) << outcome.err;
    for (char& letter : outcome.out) letter = letter == '\n' ? ' ' : letter;
    return outcome.out;
  }
};

}  // namespace kernscope::testing
