#include <fcntl.h>
#include <gmock/gmock.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>

#include "kernscope.hpp"
#include "testing/table.hpp"

namespace kernscope::testing {
namespace {

using ::testing::AllOf;
using ::testing::EndsWith;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;
using ::testing::UnorderedElementsAre;
using Words = std::vector<std::string>;

std::string trace_with_kernels(int count) {
  std::string trace = R"({"traceEvents": [)";
  for (int kernel = 0; kernel < count; ++kernel) {
    trace += kernel > 0 ? "," : "";
    trace +=
        R"({"ph": "X", "cat": "kernel", "name": "relax", "pid": 0, "tid": 7, "dur": 5, "ts": )";
    trace += std::to_string(10 * kernel) + "}";
  }
  return trace + "]}";
}

class Cli : public ::testing::Test {
 protected:
  Cli() { folder.write("t.json", trace_with_kernels(2)); }

  Outcome in_folder(const Words& arguments) const { return kernscope(arguments, folder.path()); }

  /// `$0` is the kernscope command.
  Outcome shell(const std::string& script, const Words& environment = {}) const {
    return run({{"bash", "-c", script, built_file("bin/kernscope")}, environment, folder.path()});
  }

  Words files() const {
    Words names;
    for (const auto& entry : std::filesystem::directory_iterator(folder.path())) {
      names.push_back(entry.path().filename());
    }
    return names;
  }

  static void expect_refusal(const Outcome& outcome, int exit_code, const std::string& cause) {
    EXPECT_EQ(outcome.exit_code, exit_code) << cause;
    EXPECT_EQ(outcome.out, "");
    EXPECT_THAT(outcome.err, AllOf(StartsWith("kernscope: "), HasSubstr(cause)));
    EXPECT_EQ(lines_of(outcome.err).size(), 1U) << outcome.err;
  }

  TemporaryFolder folder;
};

TEST_F(Cli, EveryCommandHasHelpThatFitsATerminal) {
  for (const std::string command : {"record", "report", "import", "export", "doctor"}) {
    const Outcome help = in_folder({command, "--help"});
    EXPECT_EQ(help.exit_code, 0);
    EXPECT_THAT(help.out, AllOf(HasSubstr("Usage:"), HasSubstr(command)));
    for (const std::string& line : lines_of(help.out)) EXPECT_LE(line.size(), 80U) << line;
    EXPECT_EQ(in_folder({"help", command}).out, help.out);
  }
  EXPECT_THAT(in_folder({}).out, HasSubstr("Examples:"));
  EXPECT_EQ(in_folder({}).exit_code, 2);
  EXPECT_THAT(in_folder({"--version"}).out, ::testing::MatchesRegex("kernscope [0-9.]+\n"));
}

TEST_F(Cli, MisuseGetsOneLine) {
  const std::pair<Words, std::string> cases[] = {
      {{"compare", "t.json"}, "compare takes two files"},
      {{"compare", "--before", "t.json", "./t.json", "--after", "t.json"}, "is given twice"},
      {{"compare", "--tolerance", "0.05", "t.json", "t.json"}, "takes a percentage"},
      {{"sweep", "--variant", "a=./cc {input}", "--inputs", "x"}, "a study needs -o"},
      {{"sweep", "--shard", "5/4"}, "--shard takes I/N"},
      {{"view", "--size", "wide", "t.json"}, "--size takes pixels"},
      {{"run.kscope"}, "kernscope report run.kscope"},
      {{"t.json"}, "kernscope report t.json"},
      {{"--csv", "report", "t.json"}, "comes before its options"},
      {{"--bogus\x1b", "true"}, "unknown option --bogus\\x1b"},
      {{"-q"}, "name the program"},
      {{"--delay", "soon", "true"}, "--delay takes seconds"},
      {{"--delay", "nan", "true"}, "--delay takes seconds"},
      {{"--duration", "0", "true"}, "--duration takes more than 0"},
      {{"--max-size", "1e30G", "true"}, "--max-size takes"},
      {{"--capture-signal", "KILL", "true"}, "USR1|USR2"},
      {{"--capture-range", "", "true"}, "--capture-range"},
      {{"report", "--format", "xml", "t.json"}, "text|json|csv"},
      {{"report", "--fail-on", "any,slow", "t.json"}, "sync-in-loop, alloc-in-loop"},
      {{"--fail-on", "", "touch", "ran"}, "--fail-on takes"},
      {{"export", "t.json"}, "--output is required"},
      {{"export", "t.json", "t.json", "-o", "x"}, "one file"}};
  for (const auto& [words, cause] : cases) expect_refusal(in_folder(words), 2, cause);
  EXPECT_THAT(files(), UnorderedElementsAre("t.json"));
}

TEST_F(Cli, AFileThatCannotBeReadIsNamedAndLeavesNothingBehind) {
  folder.write("bad\n.json", "{\"traceEvents\": [{");
  expect_refusal(in_folder({"report", "t.json", "gone"}), 1, "gone: ");
  expect_refusal(in_folder({"report", "--log-file", "log", "bad\n.json"}), 1, "bad\\x0a.json: ");
  expect_refusal(in_folder({"import", "bad\n.json", "-o", "out"}), 1, "bad\\x0a.json: ");
  expect_refusal(in_folder({"export", "bad\n.json", "-o", "out"}), 1, "bad\\x0a.json: ");
  EXPECT_THAT(files(), UnorderedElementsAre("t.json", "bad\n.json"));
}

TEST_F(Cli, ReplacesAFileOnlyWithForceAndNeverItsInput) {
  for (Words words : {Words{"report", "t.json", "--log-file"}, Words{"import", "t.json", "-o"},
                      Words{"export", "t.json", "-o"}}) {
    const std::string old = folder.write("old", "precious");
    words.emplace_back("old");
    expect_refusal(in_folder(words), 1, "old: the file exists");
    EXPECT_EQ(read_small_file(old), "precious");
    words.emplace_back("--force");
    EXPECT_EQ(in_folder(words).exit_code, 0);
    EXPECT_THAT(read_small_file(old), HasSubstr("relax"));
    words[3] = "./t.json";
    expect_refusal(in_folder(words), 1, "the recording itself");
  }
}

TEST_F(Cli, SeveralFilesMakeOneReport) {
  folder.write("u.json", trace_with_kernels(3));
  EXPECT_THAT(in_folder({"report", "--csv", "t.json", "u.json"}).out, HasSubstr(",25000,5,5000,"));
  ASSERT_EQ(in_folder({"import", "t.json", "u.json", "-o", "both.kscope"}).exit_code, 0);
  EXPECT_THAT(in_folder({"report", "--csv", "both.kscope"}).out, HasSubstr(",25000,5,5000,"));
}

TEST_F(Cli, AFailedWriteIsAnErrorAndAClosedPipeIsNot) {
  folder.write("big.json", trace_with_kernels(20'000));
  expect_refusal(shell("$0 report t.json > /dev/full"), 1,
                 "standard output: cannot write: No space");
  expect_refusal(shell("$0 import big.json -o big; ulimit -f 1; $0 export big -o out.json"), 1,
                 "out.json: cannot write");
  EXPECT_THAT(files(), UnorderedElementsAre("t.json", "big.json", "big"));
  const Outcome piped = shell("set -o pipefail; $0 report --print-gpu-trace big.json | head -1");
  EXPECT_EQ(piped.exit_code, 0);
  EXPECT_EQ(piped.err, "");
}

TEST_F(Cli, AnInterruptedCommandLeavesNoDraft) {
  // The input is a pipe that gets no data, so the command waits with its draft in place.
  const Outcome outcome = shell(
      "mkfifo in; $0 export in -o out.json & exec 3> in; kill -TERM $!; wait $!; echo $?; ls -A");
  EXPECT_EQ(outcome.out, "143\nin\nt.json\n");
}

TEST_F(Cli, ColourIsForTerminalsThatWantIt) {
  const auto on_terminal = [&](const Words& environment) {
    const Descriptor terminal(posix_openpt(O_RDWR | O_NOCTTY));
    EXPECT_EQ(unlockpt(terminal.get()), 0);
    shell(std::string("$0 report t.json > ") + ptsname(terminal.get()), environment);
    std::string text(4096, '\0');
    text.resize(std::max<ssize_t>(0, read(terminal.get(), text.data(), text.size())));
    return text;
  };
  const auto plain = AllOf(HasSubstr("t.json"), Not(HasSubstr("\x1b")));
  EXPECT_THAT(on_terminal({"TERM=xterm", "NO_COLOR"}), HasSubstr("\x1b[1mt.json"));
  EXPECT_THAT(on_terminal({"TERM=xterm", "NO_COLOR=1"}), plain);
  EXPECT_THAT(on_terminal({"TERM=dumb", "NO_COLOR"}), plain);
  EXPECT_THAT(shell("$0 report t.json", {"TERM=xterm", "NO_COLOR"}).out, plain);
}

TEST_F(Cli, EverythingFromTheProgramOnIsThePrograms) {
  const Outcome outcome = in_folder(
      {"-qo", "a.kscope", "printf", "<%s>", "--help", "--", "-o", "", "[a,b]", "report", "++"});
  EXPECT_EQ(outcome.out, "<--help><--><-o><><[a,b]><report><++>");
  EXPECT_EQ(outcome.err, "");
  EXPECT_TRUE(exists(folder.file("a.kscope")));
}

TEST_F(Cli, ReportsOnStandardErrorAndEndsAsTheProgramDid) {
  const Outcome failed = in_folder({"record", "-o", "a.kscope", "--", "sh", "-c", "exit 3"});
  EXPECT_EQ(failed.exit_code, 3);
  EXPECT_EQ(failed.out, "");
  EXPECT_THAT(failed.err, AllOf(HasSubstr("No GPU work"), EndsWith("\nSaved a.kscope\n")));
  EXPECT_EQ(in_folder({"sh", "-c", "kill -TERM $$"}).signal, SIGTERM);
  EXPECT_EQ(shell("$0 sh -c 'exit 4' 2> /dev/full").exit_code, 4);
  EXPECT_EQ(in_folder({"--log-file", "/dev/full", "sh", "-c", "exit 5"}).exit_code, 5);
  expect_refusal(in_folder({"./no-such-program"}), 127, "no-such-program");
}

TEST_F(Cli, FailOnMakesAFindingAnExitCode) {
  folder.write("lost.json", R"({"traceEvents": [{"ph": "X", "cat": "cuda_runtime", "pid": 1,
      "tid": 1, "name": "cudaLaunchKernel", "ts": 0, "dur": 5, "args": {"correlation": 1}}]})");
  for (const std::string ids :
       {"any", "small-grid,incomplete", "incomplete --fail-on small-grid"}) {
    const Outcome found = shell("$0 report --fail-on " + ids + " lost.json");
    EXPECT_EQ(found.exit_code, 3);
    EXPECT_EQ(found.err, "kernscope: --fail-on: found incomplete\n");
    EXPECT_THAT(found.out, HasSubstr("Incomplete"));
  }
  EXPECT_EQ(in_folder({"report", "--fail-on", "small-grid", "lost.json"}).exit_code, 0);
  EXPECT_EQ(in_folder({"report", "--fail-on", "any", "t.json"}).exit_code, 0);
  EXPECT_EQ(shell("exec > >(:); wait $!; $0 report --fail-on any lost.json").exit_code, 3);
}

TEST_F(Cli, FailOnLeavesAFailedProgramItsOwnCode) {
  const Outcome passed = in_folder({"-q", "--fail-on", "any", "true"});
  EXPECT_EQ(passed.exit_code, 0);
  EXPECT_EQ(passed.err, "");
  const std::string slow =
      "LD_LIBRARY_PATH='" + built_file("sim") + "' '" + built_file("samples/bfs") + "'";
  if (!exists(built_file("samples/bfs"))) GTEST_SKIP() << "The samples are not built.";
  const Outcome found = in_folder({"-qf", "--fail-on", "any", "sh", "-c", slow});
  EXPECT_EQ(found.exit_code, 3);
  EXPECT_THAT(lines_of(found.err), ::testing::ElementsAre(HasSubstr("--fail-on: found ")));
  EXPECT_EQ(in_folder({"-qf", "--fail-on", "any", "sh", "-c", slow + "; exit 7"}).exit_code, 7);
}

TEST_F(Cli, TheProgramKeepsItsOwnBrokenPipeSignal) {
  for (const std::string before : {"", "trap '' PIPE; "}) {
    EXPECT_EQ(shell(before + "$0 -q grep SigIgn /proc/self/status").out,
              shell(before + "grep SigIgn /proc/self/status").out);
  }
}

TEST_F(Cli, TheLogFileIsCheckedBeforeTheProgramRuns) {
  expect_refusal(in_folder({"--log-file", "t.json", "touch", "ran"}), 1, "the file exists");
  expect_refusal(in_folder({"--log-file", "no/log", "touch", "ran"}), 1, "no/log: ");
  expect_refusal(in_folder({"--log-file", "./x", "-o", "x", "touch", "ran"}), 1, "the recording");
  EXPECT_THAT(files(), UnorderedElementsAre("t.json"));
  const Outcome logged = shell("$0 --format json --log-file log%q{RANK} -o a true", {"RANK=7"});
  EXPECT_EQ(logged.err, "Saved a\n");
  EXPECT_THAT(read_small_file(folder.file("log7")), StartsWith("{\n \"schema\": 1,"));
}

TEST_F(Cli, TheDoctorFailsWithoutCupti) {
  const Outcome outcome = in_folder({"doctor", "--cupti", folder.file("libcupti.so")});
  EXPECT_EQ(outcome.exit_code, 1);
  EXPECT_THAT(outcome.out + outcome.err, HasSubstr("libcupti.so"));
  for (const std::string& line : lines_of(outcome.out)) EXPECT_LE(line.size(), 80U) << line;
}

}  // namespace
}  // namespace kernscope::testing
