// libkernscope.so in ordinary programs. The expected times are those that their kernels are told to
// last.
#include <map>
#include <sstream>

#include "kernscope/kernscope.h"
#include "recording_test.hpp"

namespace kernscope::testing {
namespace {

using ::testing::ContainsRegex;

constexpr double ms = 1e6;

// Events add some microseconds.
auto about(double expected) {
  return ::testing::DoubleNear(expected, 0.02 * expected + 20'000);
}

class Timers : public RecordingTest {
 protected:
  void run_case(const std::string& name, const std::string& file_name = "timers") {
    outcome = run(plain({program(file_name), name}));
    std::istringstream lines(outcome.out);
    for (std::string key, value; lines >> key >> value;) values[key] = std::stod(value);
    if (outcome.exit_code != too_few_devices) {
      EXPECT_EQ(outcome.exit_code, 0) << outcome.err;
    }
  }

  double at(const std::string& key) const { return values.at(key); }

  std::string report_of(const Words& arguments) const {
    record(arguments);
    expect_sound();
    return run(kernscope({"report", file, "--format", "json"})).out;
  }

  static constexpr int too_few_devices = 77;
  Outcome outcome;
  std::map<std::string, double> values;
};

TEST_F(Timers, TimeNestedPhasesWithNoSync) {
  run_case("phases");
  EXPECT_EQ(at("waited"), 0);
  EXPECT_EQ(at("step.gpu_calls"), 5);
  EXPECT_THAT(at("step.gpu"), about(50 * ms));
  EXPECT_THAT(at("long.gpu"), about(40 * ms));
  EXPECT_THAT(at("short.gpu"), about(10 * ms));
  EXPECT_EQ(at("short.depth"), 1);
  EXPECT_EQ(at("short.too_fast"), 0);
  EXPECT_THAT(at("short.bytes_per_second"), about(2e9));
  EXPECT_EQ(outcome.err, "") << "the program has taken the table";
}

TEST_F(Timers, CoverWorkWhenCudaStartsInside) {
  run_case("first_call");
  EXPECT_EQ(at("first.late"), 1);
  EXPECT_GE(at("first.gpu"), 495 * ms);
}

TEST_F(Timers, FollowTheirOwnStreams) {
  run_case("streams");
  EXPECT_THAT(at("first.gpu"), about(30 * ms));
  EXPECT_THAT(at("per_thread.gpu"), about(20 * ms));
  EXPECT_THAT(at("asked"), about(10 * ms));
}

TEST_F(Timers, TakeTheDefaultStreamThatTheProgramWasCompiledFor) {
  run_case("beside_thread", "timers_per_thread");
  EXPECT_THAT(at("own.gpu"), about(10 * ms));
  run_case("beside_thread");
  EXPECT_THAT(at("own.gpu"), about(610 * ms));
}

TEST_F(Timers, CountEveryCallOfManyThreads) {
  run_case("threads");
  EXPECT_EQ(at("worker.gpu_calls"), 400);
  EXPECT_EQ(at("worker.late"), 0);
  EXPECT_GE(at("worker.min"), 0.098 * ms);
}

TEST_F(Timers, FollowTheirDevices) {
  run_case("devices");
  if (outcome.exit_code == too_few_devices) GTEST_SKIP() << "needs two GPUs";
  EXPECT_THAT(at("on_0.gpu"), about(10 * ms));
  EXPECT_THAT(at("on_1.gpu"), about(20 * ms));
}

TEST_F(Timers, KeepContextsApart) {
  run_case("contexts");
  EXPECT_EQ(at("primary.gpu_calls"), 1);
  EXPECT_EQ(at("read.gpu_calls"), 3);
  EXPECT_EQ(at("unread.lost"), 3);
}

TEST_F(Timers, SurviveAResetAndCountWhatItTook) {
  run_case("reset");
  for (const std::string name : {"read", "after"}) EXPECT_GE(at(name + ".gpu"), 4.9 * ms);
  for (const std::string name : {"unread", "across"}) EXPECT_EQ(at(name + ".lost"), 1);
}

TEST_F(Timers, LeaveACaptureAlone) {
  run_case("capture");
  EXPECT_EQ(at("nodes"), 1);
  for (const std::string name : {"into", "inside", "legacy"}) EXPECT_EQ(at(name + ".captured"), 1);
  for (const std::string name : {"before", "beside"}) EXPECT_EQ(at(name + ".gpu_calls"), 1);
}

TEST_F(Timers, KeepTheLastError) {
  run_case("last_error");
  EXPECT_EQ(at("kept"), 1);
}

TEST_F(Timers, SkipSamplesOnlyWhileThePoolIsFull) {
  run_case("full_pool");
  EXPECT_EQ(at("measured"), 4096);
  EXPECT_EQ(at("skipped"), 4);
  EXPECT_EQ(at("recycled.gpu_calls"), 5000);
}

TEST_F(Timers, StartAfreshInAForkedChild) {
  run_case("fork");
  EXPECT_EQ(at("child_status"), 0);
  EXPECT_GE(at("parent.gpu"), 19.9 * ms);
  EXPECT_THAT(outcome.err, HasSubstr("child"));
  EXPECT_THAT(outcome.err, Not(HasSubstr("parent")));
}

TEST_F(Timers, PrintWorkThatIsStillRunningAtExit) {
  run_case("exit");
  EXPECT_THAT(outcome.err, ContainsRegex("(49|50)\\.[0-9]+ ms    last\n"));
  EXPECT_THAT(outcome.err, HasSubstr("  static"));
}

TEST_F(Timers, KeepHostTimeWithNoDriverOrNoDevice) {
  // The first leaves whatever driver the machine has, if any.
  for (const char* setting : {"LD_LIBRARY_PATH", "CUDA_VISIBLE_DEVICES="}) {
    Command command = plain({program("plain_cpp")});
    command.environment.emplace_back(setting);
    outcome = run(command);
    EXPECT_EQ(outcome.out, "evaluated 9, slept 1\n");
    EXPECT_THAT(outcome.err, ContainsRegex(" 3 +[0-9.]+ (ms|s )( +-){4}  step\n"));
    EXPECT_THAT(outcome.err, HasSubstr("    caf\xc3\xa9 %s\\x1b[2J\\x0a\\xc2\\x9b\\xff\n"));
  }
}

TEST_F(Timers, WorkFromC) {
  EXPECT_EQ(run(plain({program("plain_c")})).out,
            "evaluated 1, rows 1, gpu 0, rate 1, calls 5, failed 1, aborted 1\n");
}

// These two are linked without the library.
TEST_F(Timers, CompileOut) {
  EXPECT_EQ(run(plain({program("plain_c_disabled")})).out,
            "evaluated 0, rows 0, gpu 0, rate 0, calls 0, failed 1, aborted 0\n");
  outcome = run(plain({program("plain_cpp_disabled")}));
  EXPECT_EQ(outcome.out + outcome.err, "evaluated 0, slept 0\n");
}

TEST_F(Timers, NeedNothingButLibc) {
  const Outcome needed = run(plain({"ldd", built_file("lib/libkernscope.so")}));
  EXPECT_THAT(needed.out, HasSubstr("libc.so"));
  EXPECT_THAT(needed.out, Not(ContainsRegex("libstdc|libgcc|libcuda")));
}

TEST_F(Timers, AreRecordedAsRangesAndLeaveStopwatchesSound) {
  for (const char* name : {"stopwatch", "bench_cold", "phases"}) {
    const std::string report = report_of({"-f", program("timers"), name});
    EXPECT_THAT(report, Not(ContainsRegex("unsynchronized-timer|inherited-wait|startup-in-timing")))
        << name;
    EXPECT_EQ(sql("SELECT count(*) FROM calls WHERE name GLOB 'cuEvent[CEQ]*'"), "0") << name;
    EXPECT_EQ(sql("SELECT count(*) FROM kernels WHERE name GLOB '*kernscope*'"), "0") << name;
  }
  EXPECT_EQ(sql("SELECT count(*) FROM ranges WHERE name IN ('long', 'short')"), "10");
}

TEST_F(Timers, BenchKeepsLaunchLatencyOutWhereItCan) {
  run_case("bench");
  EXPECT_THAT(at("held.gpu"), about(0.2 * ms));
  EXPECT_GE(at("held.host"), 2 * ms);
  EXPECT_GE(at("held.samples"), 10);
  EXPECT_DOUBLE_EQ(at("held.bytes_per_second"), 1.6e6 / at("held.gpu") * 1e9);
  if (!on_real_gpu()) {
    EXPECT_NEAR(at("held.share"), 8.0 / 32, 0.01);
  }
  EXPECT_GE(at("unheld.gpu"), 2.1 * ms);
  EXPECT_EQ(at("waits.held"), 0);
  EXPECT_EQ(at("held.no_work") + at("small.no_work"), 0);
  EXPECT_EQ(at("small.launch_bound"), 1);
  EXPECT_THAT(at("large.gpu"), about(5 * ms));
  EXPECT_THAT(outcome.err, HasSubstr("from size 5000000 on"));
}

TEST_F(Timers, BenchLeavesTheCacheFillOutOfTheTime) {
  run_case("bench_cold");
  EXPECT_THAT(at("cold.gpu"), about(1 * ms));
  report_of({program("timers"), "bench_cold"});
  EXPECT_GE(number("SELECT count(*) FROM memsets"),
            number("SELECT count(*) FROM ranges WHERE name = 'cold'"));
}

TEST_F(Timers, RemarkOnWorkThatIsOnAnotherStream) {
  run_case("other_stream");
  EXPECT_EQ(at("other.no_work"), 1);
  EXPECT_THAT(at("other.bytes_per_second"), ::testing::IsNan());
  EXPECT_THAT(outcome.err, HasSubstr("(no work seen on this stream)"));
  EXPECT_EQ(at("elsewhere.too_fast"), 1);
  EXPECT_THAT(outcome.err, HasSubstr("(1 too fast)"));
}

TEST_F(Timers, BenchSaysWhyItCouldNotMeasure) {
  run_case("bench_faults");
  EXPECT_EQ(at("calls"), 6);
  EXPECT_EQ(at("bad"), KERNSCOPE_BENCH_BAD_ARGUMENT);
  EXPECT_EQ(at("reset"), KERNSCOPE_BENCH_FAILED);
  EXPECT_EQ(at("capturing"), KERNSCOPE_BENCH_CAPTURING);
}

}  // namespace
}  // namespace kernscope::testing
