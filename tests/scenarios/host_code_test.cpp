// What ran in the gaps. The programs time their own functions, which is what samples must match.
#include <simdjson.h>

#include <cmath>
#include <filesystem>
#include <sstream>

#include "scenario_test.hpp"

namespace kernscope::testing {
namespace {

class HostCodeTest : public ScenarioTest {
 protected:
  struct Place {
    std::string when, phase, function, line, activity;
    Ns time = 0;
  };

  static Words python(const std::string& form) {
    const char* chosen = std::getenv("KERNSCOPE_TEST_PYTHON");
    return {chosen != nullptr ? chosen : "python3", program_source("host_work.py"),
            program("libscenario.so"), form};
  }

  static Words delicate(const std::string& form) {
    return {program("delicate"), program("libscenario.so"), form};
  }

  void profile(const Words& command) {
    const Outcome outcome = record(Words{"--force"} + command);
    overview = outcome.err;
    std::istringstream lines(outcome.out);
    std::string name;
    for (double seconds = 0; lines >> name >> seconds;) took[name] = static_cast<Ns>(seconds * 1e9);

    json = run(kernscope({"report", "--format", "json", file})).out;
    simdjson::dom::parser parser;
    places.clear();
    for (const simdjson::dom::element row : parser.parse(json)["host_code"]) {
      const auto text = [&](const char* key) {
        return std::string(row[key].is_null() ? "" : std::string_view(row[key]));
      };
      const std::int64_t line = row["line"].is_null() ? 0 : std::int64_t(row["line"]);
      places.push_back(
          {text("when"), text("phase"), text("function"),
           std::filesystem::path(text("file")).filename().string() + ":" + std::to_string(line),
           text("activity"), std::int64_t(row["time_ns"])});
    }
  }

  Ns time_where(const std::function<bool(const Place&)>& holds) const {
    Ns time = 0;
    for (const Place& place : places) time += holds(place) ? place.time : 0;
    return time;
  }

  /// The sampler keeps to a budget, so a slow host gets fewer samples, and wider errors.
  ::testing::Matcher<Ns> sampled(Ns expected) const {
    const auto period =
        static_cast<double>(number("SELECT sum(weight_ns) / count(*) FROM samples"));
    const double standard_error = std::sqrt(static_cast<double>(expected) * period);
    return within(20, expected, std::min(std::lround(1.5 * standard_error), expected / 2));
  }

  void expect_loop(const std::string& mark_prefix, const std::string& phase) const {
    const auto expect = [&](const std::string& function, const Place& wanted) {
      const Ns time = time_where([&](const Place& place) {
        return place.when == wanted.when && place.phase == wanted.phase &&
               place.function.ends_with(function) && place.activity == wanted.activity &&
               place.line == line_of(mark_prefix + function);
      });
      EXPECT_THAT(time, sampled(took.at(function))) << function << json;
    };
    expect("read_graph", {.when = "before_cuda", .activity = "computing"});
    expect("sample_neighbours", {.when = "gaps", .phase = phase, .activity = "computing"});
    expect("await_batch", {.when = "gaps", .phase = phase, .activity = "sleep"});
    const std::string named = "sample_neighbours (" + line_of(mark_prefix + "sample_neighbours");
    EXPECT_THAT(Report(json).finding("host-bound").evidence, HasSubstr(named + "), computing"));
    EXPECT_THAT(overview, HasSubstr("HOST CODE IN GAPS"));
  }

  std::map<std::string, Ns> took;
  std::vector<Place> places;
  std::string overview, json;
};

TEST_F(HostCodeTest, ACxxProgramIsToldItsFunctionsAndLines) {
  for (const char* name : {"host_work", "host_work_unoptimised"}) {
    until_clean([&] {
      profile({program(name)});
      expect_loop("", "prepare");
      // The callers of a function that waits are found as well.
      EXPECT_GT(number(R"(
          WITH RECURSIVE stack(frame) AS (
            SELECT frame FROM samples WHERE function LIKE '%await_batch'
            UNION ALL SELECT caller FROM frames JOIN stack USING (frame))
          SELECT 100 * count(*) / (SELECT count(*) FROM samples WHERE function LIKE '%await_batch')
          FROM stack JOIN frames USING (frame) WHERE function = 'main' AND is_yours)"),
                90);
    });
  }
}

TEST_F(HostCodeTest, TheKernelsWorkIsNotPutDownToTheFunctionBeforeIt) {
  until_clean([&] {
    profile({program("host_work"), "draw"});
    const Ns in_kernel = time_where([](const Place& place) { return place.activity == "system"; });
    EXPECT_THAT(in_kernel, within(30, took.at("await_batch"))) << json;
  });
}

TEST_F(HostCodeTest, APythonProgramIsToldItsFunctionsAndLines) {
  until_clean([&] {
    profile(python("loop"));
    expect_loop("python-", "");
  });
}

TEST_F(HostCodeTest, PythonsWaitsCollectorImportsAndCompilersAreToldApart) {
  std::filesystem::create_directories(folder.file("site-packages/triton/compiler"));
  folder.write("site-packages/slow_module.py", "import time\ntime.sleep(0.25)\n");
  folder.write("site-packages/triton/compiler/compiler.py",
               "import subprocess\ndef compile(): subprocess.run(['sleep', '0.25'])\n");
  environment.push_back("PYTHONPATH=" + folder.file("site-packages"));
  until_clean([&] {
    profile(python("activities"));
    ASSERT_THAT(took, SizeIs(8));
    for (const auto& entry : took) {
      const Ns time = time_where([&](const Place& place) {
        return place.function == entry.first && "in_" + place.activity == entry.first;
      });
      EXPECT_THAT(time, sampled(entry.second)) << entry.first << json;
    }
    // Below Python's frames come the native ones.
    EXPECT_GT(number("SELECT count(*) FROM frames WHERE function = 'strfry'"), 0);
  });
}

// Python puts frames without a file between these constructors and their caller.
TEST_F(HostCodeTest, WhatALibrarysConstructorDoesGoesToItsCaller) {
  std::filesystem::create_directories(folder.file("site-packages"));
  folder.write("site-packages/layers.py", R"(import dataclasses, time
class Layer:
    def __init__(self, gpu): time.sleep(0.002), gpu.gpu_launch(1)
@dataclasses.dataclass
class Settings:
    def __post_init__(self): time.sleep(0.002)
)");
  environment.push_back("PYTHONPATH=" + folder.file("site-packages"));
  until_clean([&] {
    profile(python("constructors"));
    for (const char* mark : {"python-layer", "python-settings"}) {
      // Half of its 150 sleeps of 2 ms.
      EXPECT_GT(time_where([&](const Place& place) { return place.line == line_of(mark); }),
                150 * ms)
          << json;
    }
    EXPECT_EQ(number("SELECT count(*) FROM calls WHERE function = 'constructors' AND file LIKE "
                     "'%host_work.py' AND name = 'cudaLaunchKernel'"),
              151);
  });
}

TEST_F(HostCodeTest, AProcessThatHasYetToJoinInLeavesTheReadingsToTheOthers) {
  until_clean([&] {
    record(Words{"--force"} + python("late_rank"));
    EXPECT_LE(number(R"(SELECT count(*) FROM samples WHERE function = 'read_graph'
                        AND time_ns > (SELECT min(end_ns) + 1e8 FROM calls))"),
              2);
    // Until it joins in, a process is visited only every 200 ms.
    EXPECT_GT(number(R"(SELECT count(*) FROM samples WHERE function = 'sample_neighbours'
                        AND weight_ns < 2e8)"),
              2);
  });
}

TEST_F(HostCodeTest, ItWorksUnderBarePreloadAndCanBeTurnedOff) {
  EXPECT_EQ(run(preloaded({program("host_work")})).exit_code, 0);
  EXPECT_GT(number("SELECT count(*) FROM samples WHERE function LIKE '%sample_neighbours'"), 0);
  record({"--force", "--no-host-sampling", program("host_work")});
  EXPECT_EQ(number("SELECT count(*) FROM samples"), 0);
}

TEST_F(HostCodeTest, AThreadThatWaitsForTheGpuIsNotSampled) {
  record({program("scenario"), "healthy", ""});
  EXPECT_EQ(number(R"(SELECT count(*) FROM samples JOIN calls USING (thread)
                      WHERE time_ns BETWEEN start_ns + 1e6 AND end_ns - 1e6)"),
            0);
}

TEST_F(HostCodeTest, NoSystemCallFailsOrReturnsEarly) {
  record(delicate("system-calls"));
  // Only the timer sees a function that computes, so both threads had one running.
  EXPECT_EQ(number("SELECT count(DISTINCT thread) FROM samples WHERE function LIKE '%compute'"), 2);
}

TEST_F(HostCodeTest, ProgramsWithHabitsOfTheirOwnAreNotHarmed) {
  for (const char* form :
       {"own-timers", "small-stacks", "cancellation", "fork-and-exec", "raw-signals"}) {
    record(Words{"--force"} + delicate(form));
    EXPECT_GT(number("SELECT count(*) FROM samples WHERE function LIKE '%compute'"), 0) << form;
    EXPECT_EQ(number("SELECT count(*) FROM processes"), 1) << form;
  }
}

TEST_F(HostCodeTest, UnderBarePreloadALaterThreadKeepsTheProgramsChoiceOfAReader) {
  const Outcome outcome = run(preloaded(delicate("own-reader")));
  EXPECT_EQ(outcome.exit_code, 0) << outcome.err;
}

TEST_F(HostCodeTest, ADebuggerDoesNotStopForTheTimer) {
  if (!has("gdb")) GTEST_SKIP() << "no gdb";
  const Words gdb{"gdb", "-nx", "-batch", "-iex", "set debuginfod enabled off",
                  "-ex", "run", "--args"};
  EXPECT_THAT(record(gdb + delicate("system-calls")).out, HasSubstr("exited normally"));
}

}  // namespace
}  // namespace kernscope::testing
