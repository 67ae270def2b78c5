#include "scenario_test.hpp"

#include <gtest/gtest-spi.h>
#include <unistd.h>

#include <fstream>
#include <iostream>

namespace kernscope::testing {
void ScenarioTest::until_clean(const std::function<void()>& check) {
  // The GPU kit has a machine to itself, and little time.
  const int max_tries = on_real_gpu() ? 3 : 20;
  for (int tries = 1; tries < max_tries; ++tries) {
    ::testing::TestPartResultArray failures;
    {
      const ::testing::ScopedFakeTestPartResultReporter hold_back(&failures);
      check();
    }
    if (failures.size() == 0) return;
    std::cout << "Trying again after " << failures.GetTestPartResult(0) << std::flush;
    usleep(tries * 50'000);  // Whatever else kept the machine busy may need a moment.
  }
  check();
}

Report ScenarioTest::report_on(const Words& command, const Words& options) const {
  // A higher priority makes stalls rare. Without the right to it, nice warns and goes on.
  const std::string out = record(options + Words{"--force", "nice", "-n", "-20"} + command).out;
  Report report(run(kernscope({"report", "--format", "json", file})).out);
  const std::string_view prefix = "took ";
  if (const std::size_t at = out.rfind(prefix); at != std::string::npos) {
    report.took = std::stol(out.substr(at + prefix.size()));
  }
  return report;
}

Report ScenarioTest::scenario(const std::string& name, const std::string& form,
                              const Words& options) const {
  return report_on({program("scenario"), name, form}, options);
}

std::string program_source(const std::string& name) {
  return program("sources/" + name);
}

std::string line_of(const std::string& mark) {
  for (const std::string name :
       {"gaps.cu", "graphs.cu", "timers.cu", "wrong_phase.py", "host_work.cu", "host_work.py"}) {
    std::ifstream source(program_source(name));
    int number = 1;
    for (std::string line; std::getline(source, line); ++number) {
      if (line.ends_with(" @" + mark)) return name + ":" + std::to_string(number);
    }
  }
  throw std::invalid_argument("no line is marked @" + mark);
}

::testing::Matcher<Ns> within(int percent, Ns expected, Ns slack) {
  const Ns tolerance = std::max(expected * percent / 100, slack);
  return ::testing::AllOf(::testing::Ge(expected - tolerance), ::testing::Le(expected + tolerance));
}

::testing::Matcher<Ns> steps_of(int steps, Ns gpu_time) {
  // The host's own share is real time, and is the machine's to decide: woken with cold caches, an
  // interpreter has taken over 100 us for a few lines.
  constexpr Ns most_host_time = 300 * us;
  return ::testing::AllOf(::testing::Ge(steps * gpu_time * 9 / 10),
                          ::testing::Le(steps * (gpu_time * 11 / 10 + most_host_time)));
}

void expect_saving(const std::string& id, const Report& slow, const Report& fixed) {
  const Ns predicted = slow.finding(id).saving, measured = slow.took - fixed.took;
  std::cout << id << ": predicted " << predicted / us << " us, measured " << measured / us << " us"
            << (on_real_gpu() ? "\n" : ", on the simulated GPU\n");
  EXPECT_THAT(predicted, within(20, measured)) << id;
  EXPECT_THAT(fixed.finding_ids(), Not(Contains(id)));
}

}  // namespace kernscope::testing
