// `compare` and `sweep`, as a user runs them.
#include <fmt/core.h>
#include <simdjson.h>
#include <unistd.h>

#include <cmath>
#include <csignal>
#include <filesystem>

#include "scenario_test.hpp"
#include "support/process.hpp"

namespace kernscope::testing {
namespace {

class Json {
 public:
  explicit Json(const std::string& text) : root_(parser_.parse(text)) {}

  double number(std::string_view path) const { return root_.at_pointer(path); }
  std::string text(std::string_view path) const {
    return std::string(std::string_view(root_.at_pointer(path)));
  }

  /// The path of the row of that name.
  std::string row(const std::string& list, std::string_view name) const {
    int index = 0;
    while (text(list + '/' + std::to_string(index) + "/name") != name) ++index;
    return list + '/' + std::to_string(index);
  }

 private:
  simdjson::dom::parser parser_;
  simdjson::dom::element root_;
};

using Compare = ScenarioTest;

TEST_F(Compare, DeepBfsHasTheSameKernelsAndMoreIdleTime) {
  until_clean([&] {
    scenario("deep-bfs", "20");
    std::filesystem::rename(file, folder.file("before.kscope"));
    scenario("deep-bfs", "100");
    const Outcome outcome =
        run(kernscope({"compare", "before.kscope", file, "--fail-if-slower", "--format", "json"}));
    const Json json(outcome.out);
    EXPECT_EQ(outcome.exit_code, 3);
    EXPECT_EQ(json.text("/verdict"), "slower");
    EXPECT_EQ(json.text("/kernels/0/verdict"), "same");
    EXPECT_EQ(json.text("/gaps/0/name") + ' ' + json.text("/gaps/0/verdict"), "host slower");
    EXPECT_NEAR(json.number(json.row("/iteration", "idle") + "/change_ns"), 80 * us, 20 * us);
    EXPECT_EQ(json.number(json.row("/counts", "waits") + "/change"), 0);
    EXPECT_EQ(run(kernscope({"compare", "--fail-if-slower", file, "before.kscope"})).exit_code, 0);
  });
}

TEST_F(Compare, RecordingsHaveTheirConditions) {
  folder.write("input", "1");
  record({"taskset", "-c", std::to_string(sched_getcpu()), program("solver"), "300", "input"});
  EXPECT_EQ(sql("SELECT device, samples > 0 FROM conditions"), "0|1");
  EXPECT_EQ(number("SELECT value <= 1 FROM meta WHERE key = 'cpus'"), 1);
}

TEST_F(Compare, AProgramThatFailsEarlyIsNoFaster) {
  folder.write("input", "1");
  record({program("solver"), "20", "input"});
  std::filesystem::rename(file, folder.file("before.kscope"));
  run(recording({"sh", "-c", "\"$0\" 0 input; exit 1", program("solver")}));
  const Outcome outcome = run(kernscope({"compare", "--fail-if-slower", "before.kscope", file}));
  EXPECT_EQ(outcome.exit_code, 1);
  EXPECT_THAT(outcome.out, ::testing::AllOf(HasSubstr("UNCLEAR"), HasSubstr("exit code 1")));
}

TEST_F(Compare, ARenamedPhaseStillCountsWithoutAGpu) {
  const auto trace = [&](const char* name, int microseconds) {
    const auto range = [](const char* label, int start, int length) {
      return fmt::format(
          R"({{"ph":"X","cat":"user_annotation","name":"{}","pid":1,"tid":1,"ts":{},"dur":{}}})",
          label, start, length);
    };
    return folder.write(
        name, fmt::format("[{},{}]", range("load", 0, 100), range(name, 100, microseconds)));
  };
  const Json json(run(kernscope({"compare", "--format", "json", trace("solve", 100),
                                 trace("solve_again", 900)}))
                      .out);
  EXPECT_EQ(json.number("/change_ns"), 800 * us);
}

TEST_F(Compare, WarnsOfConditionsThatDiffered) {
  SKIP_ON_REAL_GPU();
  folder.write("input", "1");
  record({program("solver"), "0", "input"});
  EXPECT_EQ(sql("SELECT clock_mhz, heat_throttled, other_processes FROM conditions"), "1500|0|0");
  std::filesystem::rename(file, folder.file("before.kscope"));
  environment = environment + Words{"KERNSCOPE_SIM_MHZ=900", "KERNSCOPE_SIM_THROTTLE=0x20",
                                    "KERNSCOPE_SIM_USERS=3"};
  record({program("solver"), "0", "input"});
  const std::string out = run(kernscope({"compare", "before.kscope", file})).out;
  EXPECT_THAT(out, HasSubstr("1500 MHz before, and 900 MHz after"));
  EXPECT_THAT(out, HasSubstr("throttled: none before, and by heat after"));
  EXPECT_THAT(out, HasSubstr("used the GPU: none before, and 2 after"));
}

class Sweep : public ScenarioTest {
 protected:
  Sweep() {
    std::filesystem::create_symlink(program("solver"), folder.file("cc"));
    folder.write(inputs[0], "1");
    folder.write(inputs[1], "2");
    folder.write(inputs[2], "3");
  }

  Command sweep(const Words& more, const std::string& second = "./cc 10 {input}") const {
    return kernscope(Words{"sweep", "-o", "study%p", "--phase", "solve", "--variant",
                           "racy=./cc 0 {input}", "--variant", "safe=" + second, "--inputs"} +
                     inputs + more);
  }

  // On its second input it starts a process that heeds no polite signal, and hangs.
  std::string hanging_variant() const {
    folder.write("hang", R"(#!/bin/sh
if [ "$1" = '[b,c]' ] && [ ! -e cured ]; then
  trap '' TERM; sleep 100 & echo $! > pid.part; mv pid.part pid; wait
fi
exec ./cc 0 "$1")");
    std::filesystem::permissions(folder.file("hang"), std::filesystem::perms::owner_all);
    return "./hang {input}";
  }

  bool hanging_process_ends() const {
    const long pid = std::stol(read_small_file(folder.file("pid")));
    for (int attempt = 0; attempt < 1000 && is_running(pid); ++attempt) usleep(10'000);
    return !is_running(pid);
  }

  Words inputs{"a $(touch x); 'b'.mtx", "[b,c]", "d"};
};

TEST_F(Sweep, RecoversPlantedSpeedupsFromTwoShards) {
  until_clean([&] {
    std::filesystem::remove_all(folder.file("study%p"));
    const Words options{"--repeats", "3", "--check-lines", "size:", "--shard"};
    EXPECT_THAT(run(sweep(options + Words{"1/2"})).out, HasSubstr("missing for 1 input"));
    EXPECT_EQ(run(sweep(options + Words{"2/2"})).exit_code, 0);
    const Json json(run(kernscope({"sweep", "study%p", "--format", "json"})).out);
    // 10 ms against 20, 30 and 40.
    EXPECT_NEAR(json.number("/variants/1/geomean_speedup"), std::cbrt(1.0 / 24), 0.02);
    EXPECT_NEAR(json.number("/variants/1/correlations/edges"), -0.982, 0.02);
    EXPECT_EQ(json.text("/variants/1/verdict"), "slower");
    EXPECT_EQ(json.text("/inputs/0/name"), inputs[0]);
    EXPECT_FALSE(exists(folder.file("x")));
  });
}

TEST_F(Sweep, TimesTheWholeSpanWhereCompareLeavesOutSetUp) {
  const std::string twice = "sh -c './cc 0 $0; ./cc 0 $0' {input}";
  const Json study(
      run(kernscope({"sweep", "-o", "study", "--repeats", "1", "--format", "json", "--variant",
                     "a=" + twice, "--variant", "b=" + twice, "--inputs", "d"}))
          .out);
  const std::string first = "study/runs/input1-variant1-repeat1/run.kscope";
  const Json comparison(run(kernscope({"compare", "--format", "json", first, first})).out);
  const Json report(run(kernscope({"report", "--format", "json", first})).out);
  const double time = study.number("/variants/0/inputs/0/median_ns");
  EXPECT_GT(report.number("/gaps/startup_ns"), 0);
  EXPECT_EQ(time, report.number("/totals/gpu_busy_ns") + report.number("/totals/gpu_idle_ns"));
  EXPECT_EQ(comparison.number("/before_ns"),
            time - report.number("/gaps/startup_ns") - report.number("/gaps/profiler_ns"));
}

TEST_F(Sweep, ReportsFailuresAndWrongAnswersAndKeepsTheRest) {
  folder.write("d", "broken");
  const Outcome outcome = run(sweep({"--repeats", "1", "--check-output"}));
  EXPECT_EQ(outcome.exit_code, 1);
  EXPECT_THAT(outcome.out, HasSubstr("ANSWERS DIFFER for [b,c]"));
  EXPECT_THAT(outcome.out, HasSubstr("1 run of safe on d: exit code 4: no size"));
  folder.write("d", "3");
  EXPECT_THAT(run(sweep({"--repeats", "1", "--check-output"})).err, HasSubstr("[2/2] safe on d"));
  folder.write("d", "4");
  EXPECT_THAT(run(sweep({"--repeats", "1", "--check-output"})).err, HasSubstr("has changed"));
}

TEST_F(Sweep, NoticesARebuiltProgramBehindAnother) {
  inputs = {"d"};
  const std::string second = "env X=1 " + hanging_variant();
  EXPECT_EQ(run(sweep({"--repeats", "1"}, second)).exit_code, 0);
  folder.write("hang", "#!/bin/sh\nexec ./cc 5 \"$1\"");
  EXPECT_THAT(run(sweep({"--repeats", "2"}, second)).err, HasSubstr("has changed"));
}

TEST_F(Sweep, RefusesToPoolDifferentInputsOrPrograms) {
  inputs = {"d"};
  const auto study = [&](const std::string& name, const std::string& second) {
    run(sweep({"--repeats", "1"}, second));
    std::filesystem::rename(folder.file("study%p"), folder.file(name));
    return run(kernscope({"sweep", "first", name})).err;
  };
  study("first", "./cc 10 {input}");
  EXPECT_EQ(study("again", "./cc 10 {input}"), "");
  EXPECT_THAT(study("second", "./cc 20 {input}"), HasSubstr("safe is another program"));
  folder.write("d", "4");
  EXPECT_THAT(study("third", "./cc 10 {input}"), HasSubstr("d is another file"));
}

TEST_F(Sweep, KillsAllOfARunThatTimesOut) {
  inputs = {"[b,c]"};
  const Outcome outcome = run(sweep({"--timeout", "2"}, hanging_variant()));
  EXPECT_THAT(outcome.out, HasSubstr("1 run of safe on [b,c]: timed out after 2 s"));
  EXPECT_TRUE(hanging_process_ends());
}

TEST_F(Sweep, GoesOnAfterCtrlC) {
  const Command command = sweep({"--repeats", "1"}, hanging_variant());
  Running first(command);
  for (int attempt = 0; attempt < 3000 && !exists(folder.file("pid")); ++attempt) usleep(10'000);
  EXPECT_THAT(run(command).err, HasSubstr("another sweep is running"));
  kill(-first.pid(), SIGINT);
  EXPECT_EQ(first.wait().signal, SIGINT);
  EXPECT_TRUE(hanging_process_ends());
  folder.write("cured", "");
  const Outcome second = run(command);
  EXPECT_EQ(second.exit_code, 0);
  EXPECT_THAT(second.err, HasSubstr("[1/3] safe on [b,c]"));
}

}  // namespace
}  // namespace kernscope::testing
