// A program that arranges its own ending gets that ending, and keeps its GPU records.

#include <csignal>

#include "reliability.hpp"

namespace kernscope::testing {
namespace {

class OwnEndings : public ReliabilityTest {
 protected:
  // Without a signal, the exit code is 0.
  void expect_ending(const std::string& how, const std::string& output, int signal = 0) const {
    SCOPED_TRACE(how);
    const Outcome alone = run(plain({program("own_ending"), how}));
    const Outcome recorded = run(recording({"--force", program("own_ending"), how}));
    for (const Outcome& outcome : {alone, recorded}) {
      EXPECT_EQ(outcome.out, output);
      EXPECT_EQ(outcome.signal, signal);
      EXPECT_TRUE(signal != 0 || outcome.exit_code == 0) << outcome.exit_code;
    }
    EXPECT_EQ(number("SELECT count(*) FROM memsets"), 100);
  }
};

TEST_F(OwnEndings, AProgramSeesNoHandlerOfOurs) {
  expect_ending("if-default", "handled");
  expect_ending("each-function", "+++++", SIGTERM);
}

TEST_F(OwnEndings, AHandlerThatSendsItsSignalAgainLosesNoGpuRecords) {
  for (const char* how : {"signal-raise", "sigaction-kill", "once-raise", "once-kill"}) {
    expect_ending(how, "", SIGTERM);
  }
}

TEST_F(OwnEndings, AThreadThatKillsItsProcessDoesNotRunOn) {
  expect_ending("thread-kill", "", SIGTERM);
}

TEST_F(OwnEndings, AProcessEndsWithTheProgramsLastThread) {
  if (on_real_gpu()) GTEST_SKIP() << "the driver has threads of its own that may not end";
  expect_ending("leave-main", "exit handler");
  expect_ending("leave-worker", "worker, exit handler");
}

}  // namespace
}  // namespace kernscope::testing
