// Capture windows and the size limit.

#include <csignal>
#include <filesystem>

#include "recording_test.hpp"

namespace kernscope::testing {
namespace {

class Windows : public RecordingTest {
 protected:
  void expect_calls_within_windows() const {
    EXPECT_EQ(sql("SELECT count(*) FROM calls c WHERE NOT EXISTS (SELECT 1 FROM windows w "
                  "WHERE c.start_ns BETWEEN w.start_ns AND w.end_ns)"),
              "0");
  }
};

TEST_F(Windows, ByDefaultTheProfilerCallsCutNothing) {
  record_workload({"windows"});
  EXPECT_EQ(kernel_counts(), "1|1; 2|1; 3|1; 4|2");
  EXPECT_EQ(sql("SELECT count(*) FROM windows"), "0");
}

TEST_F(Windows, FollowTheProfilerCallsAndAStartNeedsNoStop) {
  record_workload({"windows"}, {"--profile-from-start", "off"});
  EXPECT_EQ(kernel_counts(), "2|1; 4|2");
  EXPECT_EQ(sql("SELECT count(*) FROM windows"), "2");
  EXPECT_EQ(sql("SELECT start_ns = (SELECT min(start_ns) FROM windows) FROM ranges "
                "WHERE name = 'whole run'"),
            "1");
  expect_calls_within_windows();
  expect_sound();
}

TEST_F(Windows, FollowARangeOfEitherKind) {
  record_workload({"windows"}, {"--capture-range", "step"});
  EXPECT_EQ(kernel_counts(), "2|1; 4|2");
  EXPECT_EQ(sql("SELECT start_ns, end_ns FROM windows"),
            sql("SELECT start_ns, end_ns FROM ranges WHERE name = 'step' ORDER BY 1"));
  expect_sound();
}

TEST_F(Windows, CloseWhenAProcessEndsInsideTheRange) {
  record({"--capture-range", "step", "sh", "-c", "\"$0\" dies-in-range; sleep 1; \"$0\" few 2",
          program("workload")});
  EXPECT_EQ(kernel_counts(), "1|1");
}

TEST_F(Windows, SayWhenTheyNeverOpened) {
  EXPECT_THAT(record_workload({"windows"}, {"--capture-range", "stepp"}).err,
              HasSubstr("\"stepp\""));
  EXPECT_EQ(kernel_counts(), "");
  EXPECT_EQ(notices(), "capture-never-on");
}

TEST_F(Windows, FollowADelayAndADurationWhileTheProgramRunsOn) {
  Running running(
      recording({"--delay", "2", "--duration", "0.5", program("workload"), "steady", "60000"}));
  ASSERT_TRUE(running.await_output("is finished"));
  EXPECT_EQ(sql("SELECT * FROM windows"), "2000000000|2500000000");
  // Each round takes 2 ms at least.
  EXPECT_THAT(number("SELECT count(*) FROM kernels"),
              ::testing::AllOf(::testing::Gt(0), ::testing::Le(251)));
  expect_calls_within_windows();
  expect_sound();
  kill(running.pid(), SIGTERM);
  EXPECT_EQ(running.wait().signal, SIGTERM);
}

TEST_F(Windows, FollowASignalThatTheProgramNeverSees) {
  Running running(recording({"--capture-signal", "USR1", program("workload"), "steady", "60000"}));
  ASSERT_TRUE(running.await_output("tick 10\n"));
  kill(running.pid(), SIGUSR1);
  ASSERT_TRUE(eventually("SELECT count(*) > 0 FROM kernels"));
  kill(running.pid(), SIGUSR1);
  ASSERT_TRUE(eventually(
      "SELECT (SELECT value FROM meta WHERE key = 'end_ns') - end_ns > 1200000000 FROM windows"));
  kill(running.pid(), SIGTERM);
  EXPECT_EQ(running.wait().signal, SIGTERM);
  EXPECT_EQ(sql("SELECT count(*), min(start_ns) > 20000000 FROM windows"), "1|1");
  EXPECT_EQ(sql("SELECT count(*) FROM kernels"),
            sql("SELECT count(*) FROM calls WHERE name = 'cudaLaunchKernel'"));
  expect_calls_within_windows();
}

TEST_F(Windows, WorkUnderPreloadToo) {
  environment.emplace_back("KERNSCOPE_OPTIONS=--profile-from-start off");
  EXPECT_EQ(run(preloaded({program("workload"), "windows"})).exit_code, 0);
  EXPECT_EQ(kernel_counts(), "2|1; 4|2");
}

TEST_F(Windows, TheFileStopsAtItsSizeLimit) {
  for (const std::string kind : {"many", "distinct"}) {
    record({"--force", "--max-size", "1000000", program("nvtx"), kind, "300000"});
    EXPECT_THAT(std::filesystem::file_size(file),
                ::testing::AllOf(::testing::Gt(900000), ::testing::Le(1000000)));
    EXPECT_EQ(notices(), "size-limit");
    EXPECT_EQ(meta("complete"), "0");
  }
}

}  // namespace
}  // namespace kernscope::testing
