// However a run ends, its file opens, and says how it ended and where it stood.

#include <fmt/core.h>

#include <algorithm>
#include <csignal>
#include <filesystem>

#include "reliability.hpp"

namespace kernscope::testing {
namespace {

using ::testing::ContainsRegex;

long line_with(const std::string& comment) {
  const std::string source = read_small_file(source_file("tests/reliability/programs/troubled.cu"));
  return std::count(source.begin(), source.begin() + static_cast<long>(source.find(comment)),
                    '\n') +
         1;
}

class Endings : public ReliabilityTest {
 protected:
  const Words hanging = troubled({"hang", "wait"});

  void await_hang() const { ASSERT_TRUE(has_notice("in cudaDeviceSynchronize at")); }

  void await_hang_behind_kernel() const {
    ASSERT_TRUE(has_notice(fmt::format("troubled.cu:{} for", line_with("// Waits."))));
  }

  // What `troubled hang` has open, in a report and in a sound file.
  void expect_open_work(bool waits) const {
    const std::string text = report();
    const std::string call =
        waits ? fmt::format("in cudaDeviceSynchronize at troubled.cu:{} for [^,]+",
                            line_with("// Waits."))
              : "in no CUDA call";
    EXPECT_THAT(text, ContainsRegex(call + R"(, within epoch \([^)]+\) > step 7 \([^)]+\)\.)"));
    EXPECT_THAT(text, ContainsRegex(R"(\(loader\) of [^:]+: in no CUDA call, within load )"));
    EXPECT_THAT(text, ContainsRegex("Start/end ranges of [^:]+: request "));
    EXPECT_THAT(text,
                ContainsRegex(fmt::format(
                    R"(2 operations not seen to finish: spin<1>\([a-z ]+\) at troubled.cu:{} )"
                    R"(\([^)]+\), then spin<2>)",
                    line_with("// Hangs."))));
    EXPECT_EQ(sql("SELECT count(*) FROM notices WHERE name GLOB 'open-*'"), "4");
    EXPECT_EQ(sql("SELECT count(*) FROM calls WHERE name = 'cudaLaunchKernel'"), "7");
    EXPECT_EQ(sql("PRAGMA integrity_check"), "ok");
  }

  void expect_ending(const std::string& ending, bool waits) const {
    SCOPED_TRACE(ending);
    expect_open_work(waits);
    EXPECT_EQ(meta("ending"), ending);
    EXPECT_EQ(sql("SELECT name FROM ranges WHERE NOT finished ORDER BY start_ns"),
              "request; load; epoch; step 7");
    std::filesystem::remove(file);
  }
};

TEST_F(Endings, AProgramThatEndsItselfKeepsItsFinishedKernels) {
  for (const std::string how : {"abort", "_exit", "exit", "exec"}) {
    const Outcome outcome = run(recording(troubled({"hang", how})));
    EXPECT_EQ(how == "abort" ? outcome.signal : outcome.exit_code,
              how == "abort" ? SIGABRT : usual_exit_code);
    EXPECT_EQ(kernel_counts(), "0|5") << how;
    EXPECT_EQ(outcome.err.find("at its exec") != std::string::npos, how == "exec");
    expect_ending(how == "abort" ? "signal SIGABRT" : "exit code 5", false);
  }
}

TEST_F(Endings, ACrashKeepsAllHostRecords) {
  EXPECT_EQ(run(recording(troubled({"hang", "segv"}))).signal, SIGSEGV);
  expect_ending("signal SIGSEGV", false);
  EXPECT_EQ(run(preloaded(troubled({"hang", "segv"}))).signal, SIGSEGV);
  expect_ending("killed", false);
}

TEST_F(Endings, ASignalToAHungJobKeepsItsFinishedKernels) {
  for (const auto& [signal, name] :
       {std::pair{SIGINT, "SIGINT"}, {SIGTERM, "SIGTERM"}, {SIGHUP, "SIGHUP"}}) {
    Running running(recording(hanging));
    await_hang_behind_kernel();
    kill(-running.pid(), signal);
    EXPECT_EQ(running.wait().signal, signal);
    EXPECT_EQ(kernel_counts(), "0|5");
    expect_ending(std::string("signal ") + name, true);
  }
}

TEST_F(Endings, AHangCanBeDiagnosedWhileItLastsAndAfterAKill) {
  Running running(recording(hanging));
  await_hang_behind_kernel();
  expect_open_work(true);
  EXPECT_THAT(report(), HasSubstr("The recording is still being written."));
  kill(static_cast<int>(program_pid()), SIGKILL);
  EXPECT_EQ(running.wait().signal, SIGKILL);
  expect_ending("signal SIGKILL", true);
}

TEST_F(Endings, AfterAKillOfBothTheFileTellsAloneAndAnyCommandFinishesIt) {
  Running running(recording(hanging));
  await_hang_behind_kernel();
  const long pid = program_pid();
  kill(-running.pid(), SIGKILL);
  running.wait();
  ASSERT_TRUE(ends(pid));

  // As on another machine, where there is no spool.
  environment.push_back("KERNSCOPE_SPOOL=" + links.path());
  expect_open_work(true);
  EXPECT_THAT(report(), HasSubstr("The collector was killed"));
  environment.pop_back();

  const long last_commit = std::stol(meta("end_ns"));
  const long dead_by = std::chrono::system_clock::now().time_since_epoch().count() -
                       std::stol(meta("origin_unix_ns"));
  usleep(100'000);
  EXPECT_THAT(run(kernscope({"-o", folder.file("other.kscope"), "true"})).err,
              HasSubstr("recovered " + file));
  // The time until the recovery is no part of the run.
  EXPECT_GE(std::stol(meta("end_ns")), last_commit);
  EXPECT_LT(std::stol(meta("end_ns")), dead_by);
  expect_ending("killed", true);
}

TEST_F(Endings, AProgramThatOutlivesItsCollectorLosesNothing) {
  const std::string progress = folder.file("progress");
  Running running(recording(troubled({"beat", progress})));
  ASSERT_TRUE(eventually("SELECT count(*) > 0 FROM kernels"));
  const long pid = program_pid();
  kill(running.pid(), SIGKILL);
  ASSERT_TRUE(ends(running.pid()));
  // Each report brings the file up to date, and leaves the spool to the program.
  for (int round = 0; round < 2; ++round) {
    const long before = number("SELECT count(*) FROM marks");
    usleep(100'000);
    EXPECT_THAT(report(), HasSubstr("the program still runs"));
    EXPECT_GT(number("SELECT count(*) FROM marks"), before);
  }
  kill(static_cast<int>(pid), SIGUSR1);
  ASSERT_TRUE(ends(pid));
  EXPECT_THAT(report(), HasSubstr("recovered from its spool"));
  EXPECT_EQ(meta("ending"), "exit code 5");
  EXPECT_EQ(sql("SELECT name, finished FROM ranges"), "whole run|1");
  const std::string beats = sql("SELECT max(payload) + 1 FROM marks");
  EXPECT_EQ(sql("SELECT count(*) FROM marks"), beats);
  EXPECT_EQ(sql("SELECT count(*) FROM kernels JOIN calls USING (pid, correlation)"), beats);
  EXPECT_EQ(notices(), "recovered");
}

TEST_F(Endings, ARecoveryLeavesAloneAFileThatIsNoLongerItsOwn) {
  record({"true"});
  const std::string other = read_small_file(file);
  std::filesystem::remove(file);
  Running running(recording(hanging));
  await_hang();
  const long pid = program_pid();
  kill(-running.pid(), SIGKILL);
  running.wait();
  ASSERT_TRUE(ends(pid));
  std::filesystem::remove(file + "-journal");
  folder.write("out.kscope", other);
  report();
  EXPECT_EQ(read_small_file(file), other);
}

TEST_F(Endings, ASpoolThatCannotBeRecoveredIsRemoved) {
  Running running(recording(hanging));
  await_hang();
  kill(-running.pid(), SIGKILL);
  running.wait();
  const auto orphan = std::filesystem::directory_iterator(spool.path())->path();
  std::filesystem::resize_file(orphan / "checkpoint", 100);
  const std::string stump = spool.file("kernscope-spool-aB3dE6");
  std::filesystem::create_directory(stump);
  spool.write("kernscope-spool-aB3dE6/made-by-kernscope", "");
  std::filesystem::last_write_time(stump, std::chrono::file_clock::now() - std::chrono::minutes(1));
  EXPECT_TRUE(comes_true([&] { return report(), std::filesystem::is_empty(spool.path()); }));
}

TEST_F(Endings, AGpuThatIsNeverIdleHoldsBackOneSmallBuffer) {
  SKIP_ON_REAL_GPU();
  Running running(recording(troubled({"never-idle"})));
  // Were they all in one buffer, none would come before the last has ended, after 40 s.
  EXPECT_TRUE(eventually("SELECT count(*) >= 50 FROM kernels"));
  kill(static_cast<int>(program_pid()), SIGKILL);
  running.wait();
  // By the run's own clock, the last kernel in the file ended a buffer's worth before the kill.
  EXPECT_LT(std::stol(meta("end_ns")) - number("SELECT max(end_ns) FROM kernels"), 2'000'000'000);
}

TEST_F(Endings, WorkThatAWaitHasCoveredIsNotInFlightHoweverMuchCameBefore) {
  SKIP_ON_REAL_GPU();
  simulate("no-kernel-records");
  environment.emplace_back("KERNSCOPE_SIM_LAUNCH_NS=0");
  EXPECT_EQ(run(recording(troubled({"two-streams"}))).signal, SIGKILL);
  EXPECT_THAT(sql("SELECT text FROM notices WHERE name GLOB 'open-*'"),
              ::testing::MatchesRegex("Stream [^;]+ 1 operation not seen to finish: spin<1>[^;]+"));
}

TEST_F(Endings, AProgramThatEndsInGoodOrderIsToldOfNothingOpen) {
  record({"sh", "-c", "\"$0\" plain; true", program("troubled")});
  EXPECT_EQ(notices(), "");
}

}  // namespace
}  // namespace kernscope::testing
