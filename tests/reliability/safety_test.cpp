// Whatever goes wrong round it, the program gives the same output and exit code.

#include <fmt/core.h>

#include <csignal>
#include <filesystem>

#include "reliability.hpp"

namespace kernscope::testing {
namespace {

using ::testing::ContainsRegex;

class Safety : public ReliabilityTest {
 protected:
  /// Runs it bare, under the command and under the preload, and checks each recording.
  void expect_unharmed(const Words& words, int exit_code, const std::function<void()>& check) {
    const Outcome bare = run(plain(words));
    ASSERT_EQ(bare.exit_code, exit_code) << bare.err;
    for (const Command& command : {recording(Words{"-q"} + words), preloaded(words)}) {
      SCOPED_TRACE(command.arguments.front());
      std::filesystem::remove(file);
      const Outcome outcome = run(command);
      EXPECT_EQ(outcome.exit_code, exit_code) << outcome.err;
      EXPECT_EQ(outcome.out, bare.out);
      EXPECT_TRUE(outcome.err.starts_with(bare.err)) << outcome.err;
      ASSERT_TRUE(eventually("SELECT finished FROM _run"));
      EXPECT_EQ(sql("PRAGMA integrity_check"), "ok");
      check();
    }
  }

  void expect_whole(const Words& arguments, long marks, long kernels) {
    expect_unharmed(troubled(arguments), usual_exit_code, [&] {
      EXPECT_EQ(number("SELECT count(*) FROM marks"), marks);
      EXPECT_EQ(number("SELECT count(*) FROM kernels"), kernels);
      expect_sound();
    });
  }

  void expect_tool_unharmed(const Words& words, int exit_code = 0) {
    if (!has(words.front())) GTEST_SKIP() << "needs " << words.front();
    expect_unharmed(words, exit_code,
                    [&] { EXPECT_EQ(meta("ending"), fmt::format("exit code {}", exit_code)); });
  }

  /// The script sees a tmpfs of its own at `disk`, kernscope as $0 and the program as $1.
  Outcome with_disk(const std::string& mount_options, const std::string& script) const {
    std::filesystem::create_directory(folder.file("disk"));
    return run(plain({"unshare", "-Urm", "sh", "-c",
                      fmt::format("mount -t tmpfs -o {} none disk && {}", mount_options, script),
                      built_file("bin/kernscope"), program("troubled")}));
  }

  long marks_and_losses() const {
    return number("SELECT count(*) FROM marks") + std::stol(meta("dropped"));
  }
};

#define SKIP_WITHOUT_MOUNTS() \
  if (with_disk("size=1m", "true").exit_code != 0) GTEST_SKIP() << "needs user namespaces"

TEST_F(Safety, ADiskThatFillsUpCostsCountedRecords) {
  SKIP_WITHOUT_MOUNTS();
  const Outcome outcome = with_disk(
      "size=1m", R"("$0" -q -o disk/out.kscope "$1" marks 300000; echo $?; cp disk/out.kscope .)");
  EXPECT_EQ(outcome.out, "5\n");
  EXPECT_THAT(outcome.err, ContainsRegex("is full; about [0-9,]+ records lost"));
  EXPECT_EQ(sql("PRAGMA integrity_check"), "ok");
  EXPECT_EQ(meta("ending"), "exit code 5");
  EXPECT_EQ(marks_and_losses(), 300'000);
  EXPECT_THAT(report(), HasSubstr("records were lost"));
}

TEST_F(Safety, AFolderThatIsUnwritableOrFullSendsTheRecordingElsewhere) {
  SKIP_WITHOUT_MOUNTS();
  environment.push_back("TMPDIR=" + links.path());
  file = links.file("troubled.kscope");
  for (const char* options : {"ro", "size=4k"}) {
    const Outcome outcome = with_disk(options, R"(cd disk && exec "$0" -q "$1" plain)");
    EXPECT_EQ(outcome.out, "result\n");
    EXPECT_EQ(outcome.exit_code, usual_exit_code);
    EXPECT_THAT(outcome.err, HasSubstr("recording to " + file));
    EXPECT_EQ(kernel_counts(), "0|3");
    std::filesystem::remove(file);
  }
}

TEST_F(Safety, ASpoolOnATinyDiskCostsCountedRecords) {
  SKIP_WITHOUT_MOUNTS();
  const Outcome outcome =
      with_disk("size=512k", R"(KERNSCOPE_SPOOL=disk exec "$0" -o out.kscope "$1" marks 100000)");
  EXPECT_EQ(outcome.exit_code, usual_exit_code);
  EXPECT_EQ(marks_and_losses(), 100'000);
  EXPECT_THAT(notices(), HasSubstr("spool-full"));
}

TEST_F(Safety, ASpoolFolderThatIsMissingIsPassedOver) {
  environment.push_back("KERNSCOPE_SPOOL=" + folder.file("missing"));
  const Outcome outcome = run(recording(troubled({"plain"})));
  EXPECT_EQ(outcome.out, "result\n");
  EXPECT_THAT(outcome.err, HasSubstr("missing has no room for the spool"));
  EXPECT_EQ(kernel_counts(), "0|3");
}

TEST_F(Safety, WithNoRoomAnywhereTheProgramRunsUnrecorded) {
  SKIP_WITHOUT_MOUNTS();
  const Outcome outcome = with_disk(
      "ro", R"(mount --bind disk /dev/shm && KERNSCOPE_SPOOL= TMPDIR=disk exec "$0" "$1" plain)");
  EXPECT_EQ(outcome.out, "result\n");
  EXPECT_EQ(outcome.exit_code, usual_exit_code);
  EXPECT_THAT(outcome.err, HasSubstr("not recording"));
}

TEST_F(Safety, BehindAStoppedOrDeadCollectorTheSpoolIsBoundedAndLossesAreCounted) {
  environment.emplace_back("KERNSCOPE_SPOOL_MIB=2");
  for (const int signal : {SIGSTOP, SIGKILL}) {
    std::filesystem::remove(file);
    Running running(recording(troubled({"marks-on-request", "300000"})));
    ASSERT_TRUE(eventually("SELECT count(*) FROM marks"));
    const long pid = program_pid();
    kill(running.pid(), signal);
    kill(static_cast<int>(pid), SIGUSR1);
    ASSERT_TRUE(running.await_output("done") && ends(pid));
    std::uintmax_t bytes = 0;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(spool.path())) {
      bytes += entry.is_regular_file() ? entry.file_size() : 0;
    }
    EXPECT_LT(bytes, (2 << 20) + (200 << 10));
    kill(running.pid(), SIGCONT);
    running.wait();

    EXPECT_THAT(report(), HasSubstr("records were lost"));
    EXPECT_EQ(meta("ending"), "exit code 5");
    EXPECT_EQ(marks_and_losses(), 300'001);
  }
}

TEST_F(Safety, AMissingOrForeignCuptiLeavesTheRanges) {
  for (const std::string& cupti : {folder.file("absent.so"), folder.write("text.so", "text"),
                                   built_file("programs/old_runtime/libstdc++.so.6")}) {
    const Outcome outcome =
        run(recording(Words{"--force", "--cupti", cupti} + troubled({"plain"})));
    EXPECT_EQ(outcome.out, "result\n");
    EXPECT_EQ(outcome.exit_code, usual_exit_code);
    EXPECT_EQ(notices(), "no-cupti");
    EXPECT_EQ(sql("SELECT name FROM marks"), "beat");
  }
}

TEST_F(Safety, AnotherProfilerIsNamed) {
  SKIP_ON_REAL_GPU();
  for (const char* fault : {"subscribe-error=39", "takeover-after=1"}) {
    simulate(fault);
    expect_unharmed(troubled({"plain"}), usual_exit_code, [&] {
      EXPECT_THAT(report(), ContainsRegex("Incomplete: .*[Aa]nother profiler"));
    });
  }
}

TEST_F(Safety, ForksWithAndWithoutExec) {
  expect_whole({"forks"}, 30, 2);
}

// It would wait there for another thread's fork, whose child would find NVTX half started.
TEST_F(Safety, StartingNvtxTakesNothingFromTheHeap) {
  expect_whole({"starts-nvtx"}, 1, 0);
}

TEST_F(Safety, AForkInTheMiddleOfTheFirstPhase) {
  expect_unharmed({built_file("tests/forks_in_first_phase")}, usual_exit_code, [&] {
    EXPECT_EQ(sql("SELECT group_concat(name) FROM (SELECT name FROM ranges ORDER BY name)"),
              "child,parent");
  });
}

TEST_F(Safety, ADaemon) {
  expect_whole({"daemon"}, 1, 3);
}

TEST_F(Safety, ClosedDescriptors) {
  expect_whole({"closes-descriptors", "data"}, 100'000, 2);
  EXPECT_EQ(read_small_file(folder.file("data")), "mineminemine");
}

TEST_F(Safety, AWarningNeverLandsInTheProgramsOwnFileNorEndsIt) {
  // With its collector dead, a process that needs more spool has something to say.
  for (const char* action : {R"("$0" closes-descriptors data)", R"("$0" marks 9 2>&3)"}) {
    const Running running(
        recording({"--force", "bash", "-c",
                   fmt::format("exec 3> >(:); wait $!; kill -KILL $PPID; while grep -qs ') [^Z]' "
                               "/proc/$PPID/stat; do sleep 0.01; done; {}; echo code $?",
                               action),
                   program("troubled")}));
    EXPECT_TRUE(running.await_output("code 5"));
  }
  EXPECT_THAT(read_small_file(folder.file("data")), "mine");
  comes_true([&] {
    return run(kernscope({"report", file})), std::filesystem::is_empty(spool.path());
  });
}

TEST_F(Safety, AThousandShortLivedThreads) {
  expect_whole({"threads"}, 1000, 1000);
}

TEST_F(Safety, LibrariesThatAreUnloaded) {
  expect_whole({"unloads", program("plugin.so")}, 5, 5);
}

TEST_F(Safety, SignalHandlersThatReadTheClock) {
  expect_whole({"handler"}, 2000, 2000);
}

TEST_F(Safety, Jemalloc) {
  const Outcome loaded = run(plain({"env", "LD_PRELOAD=libjemalloc.so.2", "true"}));
  if (!loaded.err.empty()) GTEST_SKIP() << "needs libjemalloc2";
  for (const char* order : {"libjemalloc.so.2 $LD_PRELOAD", "$LD_PRELOAD libjemalloc.so.2"}) {
    const std::string script = fmt::format(
        R"(export LD_PRELOAD="{}"; "$0" handler; a=$?; "$0" forks; exit $((a + $?)))", order);
    expect_unharmed({"sh", "-c", script, program("troubled")}, 2 * usual_exit_code,
                    [&] { EXPECT_EQ(sql("SELECT count(*) FROM kernels"), "2002"); });
  }
}

TEST_F(Safety, CallsWhileTheProgramIsStillBeingLinked) {
  const Outcome outcome = run(recording({built_file("tests/early_calls_user")}));
  EXPECT_EQ(outcome.exit_code, 5);
  EXPECT_EQ(outcome.out, "3\n");
  EXPECT_EQ(sql("SELECT name FROM marks"), "old");
}

TEST_F(Safety, AProgramThatForbidsItselfSystemCalls) {
  int tried = 0;
  for (const char* form : {"strict", "prctl", "seccomp"}) {
    SCOPED_TRACE(form);
    const Words command{built_file("tests/sandboxed"), form};
    // A container's own filter rules out the strict mode.
    if (run(plain(command)).out != "done\n") continue;
    expect_unharmed(command, usual_exit_code, [&] {
      EXPECT_THAT(sql("SELECT ending FROM _run"), ::testing::AnyOf("exit code 5", ""));
    });
    ++tried;
  }
  if (tried == 0) GTEST_SKIP() << "no seccomp";
}

TEST_F(Safety, AFilterThatAdmitsCudaCostsNoRecord) {
  const Words command{built_file("tests/sandboxed"), "lenient", program("libscenario.so")};
  if (run(plain(command)).signal != SIGKILL) GTEST_SKIP() << "no seccomp";
  EXPECT_EQ(run(preloaded(command)).signal, SIGKILL);
  ASSERT_TRUE(eventually("SELECT finished FROM _run"));
  EXPECT_EQ(meta("ending"), "killed");
  EXPECT_EQ(number("SELECT count(*) FROM processes"), 1);
  EXPECT_EQ(number("SELECT count(*) FROM clock_reads"), 1);
}

TEST_F(Safety, AnOlderLibstdcxxOfItsOwn) {
  const std::string path = "LD_LIBRARY_PATH=" + program("old_runtime");
  Command preload = preloaded({program("old_runtime_user")});
  preload.environment.push_back(path);
  for (const Command& command : {recording({"env", path, program("old_runtime_user")}), preload}) {
    std::filesystem::remove(file);
    const Outcome outcome = run(command);
    EXPECT_EQ(outcome.out, "3\n");
    EXPECT_EQ(outcome.exit_code, usual_exit_code);
    EXPECT_EQ(sql("SELECT name FROM marks"), "old");
  }
}

TEST_F(Safety, TheLibraryItselfUnderASanitizer) {
  const std::string library = program("sanitized/libkernscope_trace.so");
  if (!exists(library)) GTEST_SKIP() << "runs under ./dev sanitize";
  // The sampler's timer copies the stack, the sanitizer's guard zones and all. The simulated GPU
  // never frees its threads' state, and TSan would call our sigaltstack and sigaction before it
  // is ready itself.
  environment = environment + Words{"ASAN_OPTIONS=detect_leaks=0",
                                    "TSAN_OPTIONS=use_sigaltstack=0:handle_segv=0:"
                                    "handle_sigbus=0:handle_sigfpe=0"};
  const Words start = {"--force",
                       "--no-host-sampling",
                       "env",
                       "LD_PRELOAD=",
                       "CUDA_INJECTION64_PATH=" + library,
                       "NVTX_INJECTION64_PATH=" + library,
                       program("troubled_sanitized")};
  for (const Words& words : {Words{"threads"},
                             {"forks"},
                             {"handler"},
                             {"marks", "100000"},
                             {"unloads", program("plugin.so")},
                             {"hang", "_exit"}}) {
    const Outcome outcome = run(recording(start + words));
    EXPECT_EQ(outcome.exit_code, usual_exit_code) << words.front() << outcome.err;
    EXPECT_EQ(sql("SELECT count(*) > 0 FROM processes"), "1");
  }
}

TEST_F(Safety, Bash) {
  expect_tool_unharmed({"bash", "-c",
                        "trap 'echo trapped' USR1; kill -USR1 $$; seq 9 | (sort -r | head -3); "
                        "sleep 0.01 & wait; echo $(echo nested) <(:) >&2; exec sh -c 'exit 3'"},
                       3);
}

TEST_F(Safety, Python) {
  expect_tool_unharmed({"python3", "-c", R"(
import multiprocessing, signal, subprocess, sys, time
for method in "fork", "spawn":
    with multiprocessing.get_context(method).Pool(2) as pool:
        print(pool.map(abs, range(-3, 3)))
print(subprocess.check_output(["echo", "child"]), signal.getsignal(signal.SIGTERM))
print(time.perf_counter() <= time.perf_counter(), time.time)
sys.exit(4))"},
                       4);
}

TEST_F(Safety, DataLoaderWorkers) {
  const std::string python = source_file(".deps/envs/torch/bin/python");
  if (!exists(python)) GTEST_SKIP() << "needs PyTorch, which ./dev test --all installs";
  const Outcome outcome =
      record({"-q", python, source_file("tests/reliability/programs/loader.py")});
  EXPECT_EQ(outcome.out, std::to_string(63 * 64) + "\n");
  EXPECT_EQ(sql("SELECT count(*) FROM calls WHERE name = 'cudaDeviceSynchronize'"), "17");
  expect_sound();
}

TEST_F(Safety, Java) {
  if (!has("javac")) GTEST_SKIP() << "needs a JDK";
  // Null pointers make the JVM use SIGSEGV.
  folder.write("Main.java", R"(class Main {
    public static void main(String[] words) throws Exception {
      int caught = 0;
      for (long start = System.nanoTime(); caught < 9999 && System.nanoTime() >= start;) {
        try { (caught < 0 ? "" : null).length(); } catch (NullPointerException e) { ++caught; }
      }
      System.out.println(caught + new ProcessBuilder("true").start().waitFor());
      System.exit(6);
    }
  })");
  ASSERT_EQ(run(preloaded({"javac", "Main.java"})).exit_code, 0);
  expect_tool_unharmed({"java", "-cp", ".", "Main"}, 6);
}

TEST_F(Safety, Git) {
  if (!has("git")) GTEST_SKIP() << "needs git";
  expect_tool_unharmed(
      {"sh", "-ec",
       "rm -rf repo; git init -q repo; cd repo; seq 99 >a; git add a; git -c "
       "user.name=test -c user.email=test@example.org commit -qm first; git gc -q; "
       "git fsck; git rev-parse HEAD^{tree}"});
}

TEST_F(Safety, ACompiler) {
  if (!has("cc")) GTEST_SKIP() << "needs cc";
  folder.write("a.c", "int main(void) { return 7; }");
  expect_tool_unharmed({"sh", "-c", "cc -O2 a.c -o a && cksum a && ./a"}, 7);
}

}  // namespace
}  // namespace kernscope::testing
