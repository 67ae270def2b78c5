// The program runs as it would have, and files are safe.

#include <unistd.h>

#include <csignal>
#include <filesystem>

#include "recording_test.hpp"
#include "testing/table.hpp"

namespace kernscope::testing {
namespace {

namespace fs = std::filesystem;

class Program : public RecordingTest {
 protected:
  Words files() const {
    Words names;
    for (const auto& entry : fs::directory_iterator(folder.path())) {
      names.push_back(entry.path().filename());
    }
    std::sort(names.begin(), names.end());
    return names;
  }
};

TEST_F(Program, KeepsItsInputOutputArgumentsAndExitCode) {
  const Words script = {"sh", "-c", "cat; printf '[%s]' \"$@\"; exit 7", "sh", "--help", "a b", ""};
  for (Command command : {recording(script), preloaded(script)}) {
    fs::remove(file);
    command.input = "typed\n";
    const Outcome outcome = run(command);
    EXPECT_EQ(outcome.out, "typed\n[--help][a b][]");
    EXPECT_EQ(outcome.exit_code, 7);
    EXPECT_EQ(meta("ending"), "exit code 7");
  }
}

TEST_F(Program, InheritsTheSameSignalStateAndDescriptors) {
  for (const Words& look :
       {Words{"grep", "-E", "Sig(Blk|Ign)", "/proc/self/status"}, Words{"ls", "/proc/self/fd"}}) {
    const std::string bare = run(plain(look)).out;
    for (const Command& command : {recording(look), preloaded(look)}) {
      fs::remove(file);
      EXPECT_EQ(run(command).out, bare);
    }
  }
}

TEST_F(Program, GetsASignalOnceWhoeverItWasSentTo) {
  for (const int sign : {1, -1}) {
    Running running(recording({"--force", program("count_signals")}));
    ASSERT_TRUE(running.await_output("ready"));
    kill(sign * running.pid(), SIGTERM);
    const Outcome outcome = running.wait();
    EXPECT_EQ(outcome.out, "ready\n1\n") << (sign < 0 ? "to the group" : "to kernscope");
    EXPECT_EQ(outcome.exit_code, 42);
  }
}

TEST_F(Program, ItsDeathByASignalIsPassedOnAndItsCallsAreKept) {
  EXPECT_EQ(run(recording({program("workload"), "killed"})).signal, SIGKILL);
  EXPECT_EQ(meta("ending"), "signal SIGKILL");
  EXPECT_EQ(meta("complete"), "0");
  EXPECT_EQ(sql("SELECT count(*) FROM calls WHERE name = 'cudaLaunchKernel'"), "5");
}

TEST_F(Program, CtrlCLosesNoFinishedWork) {
  EXPECT_EQ(run(recording({program("workload"), "interrupted"})).signal, SIGINT);
  EXPECT_THAT(kernel_counts(), ::testing::StartsWith("0|5"));
}

TEST_F(Program, AChildWithAnEnvironmentOfItsOwnIsRecorded) {
  record({"env", "-i", "KEPT=yes", "/bin/sh", "-c", "test $KEPT && exec \"$0\" forks",
          program("nvtx")});
  EXPECT_EQ(sql("SELECT count(*) FROM ranges"), "2");
}

TEST_F(Program, ADescendantThatBeginsLateIsRecordedOrNamed) {
  record({"sh", "-c", "(sleep 0.1; \"$0\" forks) &", program("nvtx")});
  EXPECT_TRUE(sql("SELECT count(*) FROM ranges") == "2" || notices() == "left-processes");
  record({"--force", "sh", "-c", "sleep 4 &"});
  EXPECT_EQ(notices(), "left-processes");
}

TEST_F(Program, UnderAnExportedPreloadNoIdleCommandReplacesARecording) {
  environment.emplace_back("KERNSCOPE_OPTIONS=--force");
  for (const std::string count : {"2", "3"}) run(preloaded({program("workload"), "few", count}));
  run(preloaded({"ls"}));
  EXPECT_EQ(run(preloaded({built_file("bin/kernscope"), "report", file})).exit_code, 0);
  EXPECT_EQ(kernel_counts(), "0|3");
}

TEST_F(Program, UnderPreloadAnExecOutOfSightIsNoKill) {
  run(preloaded({"bash", "-c", "\"$0\" few 1; unset LD_PRELOAD; exec true", program("workload")}));
  EXPECT_TRUE(eventually("SELECT value FROM meta WHERE key = 'complete'"));
}

TEST_F(Program, ItsReportCanGoToStandardOutput) {
  for (const std::string log : {"-", "/dev/stdout"}) {
    EXPECT_THAT(record_workload({"few", "1"}, {"--force", "--log-file", log}).out,
                HasSubstr("spin"));
  }
}

TEST_F(Program, UnderPreloadAReaderWaitsForTheRecordingOfAKilledOne) {
  EXPECT_EQ(run(preloaded({program("workload"), "killed"})).signal, SIGKILL);
  EXPECT_THAT(run(kernscope({"report", file})).out, HasSubstr("was killed"));
  EXPECT_EQ(sql("SELECT count(*) FROM calls WHERE name = 'cudaLaunchKernel'"), "5");
}

TEST_F(Program, UnderPreloadAShellAndItsChildrenGiveOneFile) {
  const Outcome outcome =
      run(preloaded({"bash", "-c", "\"$0\" few 2; cd /; exec \"$0\" few 3", program("workload")}));
  EXPECT_EQ(outcome.exit_code, 0) << outcome.err;
  EXPECT_EQ(files(), Words{"out.kscope"});
  EXPECT_EQ(sql("SELECT count(*) FROM kernels GROUP BY pid ORDER BY 1"), "2; 3");
  expect_sound();
}

TEST_F(Program, UnderPreloadOneThatRecordsNothingLeavesNothing) {
  Command command = preloaded({"true"});
  command.environment.emplace_back("KERNSCOPE_OUTPUT");
  EXPECT_EQ(run(command).err, "");
  EXPECT_EQ(files(), Words{});
}

TEST_F(Program, ADescendantThatOutlivesItIsRecordedToTheEnd) {
  for (const Command& command :
       {recording({program("nvtx"), "orphan"}), preloaded({program("nvtx"), "orphan"})}) {
    fs::remove(file);
    EXPECT_EQ(run(command).exit_code, 0);
    EXPECT_TRUE(eventually("SELECT value FROM meta WHERE key = 'complete'"));
    EXPECT_EQ(sql("SELECT name, finished, duration_ns >= 300000000 FROM ranges"), "outlives|1|1");
  }
}

TEST_F(Program, RunsOnIfTheFileCannotGrow) {
  const Outcome outcome =
      run(plain({"bash", "-c", "ulimit -S -f 300; exec \"$@\"", "bash", built_file("bin/kernscope"),
                 "-o", file, "bash", "-c", "ulimit -f hard; \"$0\" many 300000; sleep 1; exit 9",
                 program("nvtx")}));
  EXPECT_EQ(outcome.exit_code, 9);
  EXPECT_THAT(outcome.err, HasSubstr("stopped"));
  EXPECT_EQ(meta("complete"), "0");
}

TEST_F(Program, AnExistingFileIsReplacedOnlyByForceAndOnlyIfTheProgramStarts) {
  folder.write("out.kscope", "precious");
  const Outcome refused = run(recording({"echo", "ran"}));
  EXPECT_NE(refused.exit_code, 0);
  EXPECT_EQ(refused.out, "");
  EXPECT_THAT(refused.err, HasSubstr("--force"));

  const Outcome unrecorded = run(preloaded({"echo", "ran"}));
  EXPECT_EQ(unrecorded.out, "ran\n");
  EXPECT_THAT(unrecorded.err, HasSubstr("not recording"));

  EXPECT_EQ(run(recording({"--force", "./no-such-program"})).exit_code, 127);
  EXPECT_EQ(read_small_file(file), "precious");
  record({"--force", "true"});
  EXPECT_EQ(meta("command"), "true");
  EXPECT_EQ(files(), Words{"out.kscope"});
}

TEST_F(Program, OneThatCannotStartLeavesNoFile) {
  EXPECT_EQ(run(kernscope({"no-such-program"})).exit_code, 127);
  EXPECT_EQ(run(kernscope({folder.write("data", "")})).exit_code, 126);
  EXPECT_EQ(files(), Words{"data"});
}

TEST_F(Program, GivesTheFileItsNameAndLaterRunsANumber) {
  folder.write("job.sh", "");
  for (int round = 0; round < 2; ++round) run(kernscope({"sh", "job.sh"}));
  environment.emplace_back("JOB=a?#b");
  run(kernscope({"-o", "%q{JOB}-100%%.kscope", "true"}));
  EXPECT_EQ(files(), (Words{"a?#b-100%.kscope", "job-2.kscope", "job.kscope", "job.sh"}));
}

TEST_F(Program, ItsSecretsStayOutOfTheFile) {
  environment.emplace_back("API_TOKEN=in-environment");
  record({"true", "--api-key", "in-argument"});
  EXPECT_THAT(read_small_file(file), Not(HasSubstr("in-environment")));
  EXPECT_THAT(read_small_file(file), Not(HasSubstr("in-argument")));
}

TEST_F(Program, IsRecordedFromAFolderWithASpace) {
  const std::string copy = folder.file("my tools");
  for (const std::string part : {"bin", "lib"}) {
    fs::create_directories(fs::path(copy) / part);
    fs::copy(built_file(part), fs::path(copy) / part);
  }
  // A bundle's command finds its own libraries there.
  if (exists(built_file("runtime"))) fs::create_symlink(built_file("runtime"), copy + "/runtime");
  const Outcome outcome =
      run(plain({copy + "/bin/kernscope", "-q", "-o", file, program("workload"), "children"}));
  EXPECT_THAT(outcome.err, Not(HasSubstr("ld.so")));
  EXPECT_EQ(kernel_counts(), "0|4; 1|1; 2|2; 3|3; 5|5; 6|6");
}

TEST_F(Program, TheLibraryBringsNoCxxRuntimeAndExportsAFixedList) {
  const std::string library = built_file("lib/libkernscope_trace.so");
  const Outcome symbols =
      run(plain({"env", "LC_ALL=C", "nm", "-D", "--defined-only", "-j", library}));
  if (symbols.exit_code != 0) GTEST_SKIP() << "needs nm";
  EXPECT_EQ(lines_of(symbols.out), (Words{"InitializeInjection",
                                          "InitializeInjectionNvtx2",
                                          "_Exit",
                                          "_ZN3c1027reportMemoryUsageToProfilerEPvlllNS_6DeviceE",
                                          "_ZN3c1027reportMemoryUsageToProfilerEPvlmmNS_6DeviceE",
                                          "_ZN3c1027reportOutOfMemoryToProfilerElllNS_6DeviceE",
                                          "_ZN3c1027reportOutOfMemoryToProfilerElmmNS_6DeviceE",
                                          "__sigaction",
                                          "__sysv_signal",
                                          "_exit",
                                          "bsd_signal",
                                          "clock_gettime",
                                          "dlclose",
                                          "execl",
                                          "execle",
                                          "execlp",
                                          "execv",
                                          "execve",
                                          "execvp",
                                          "execvpe",
                                          "fexecve",
                                          "gettimeofday",
                                          "kernscope_trace_flush",
                                          "kernscope_trace_join_cuda",
                                          "kernscope_trace_own_work",
                                          "kernscope_trace_watch_python",
                                          "kill",
                                          "posix_spawn",
                                          "posix_spawnp",
                                          "prctl",
                                          "pthread_cancel",
                                          "raise",
                                          "sigaction",
                                          "sigaltstack",
                                          "signal",
                                          "sigset",
                                          "ssignal",
                                          "syscall",
                                          "sysv_signal",
                                          "timespec_get"}));
  EXPECT_THAT(run(plain({"nm", "-D", "-u", library})).out, Not(HasSubstr(" _Z")));
}

}  // namespace
}  // namespace kernscope::testing
