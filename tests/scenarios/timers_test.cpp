// The audit of a program's own timers.

#include "scenario_test.hpp"

namespace kernscope::testing {
namespace {

/// "timers.cu:25-28", as findings name the timer between two marked lines.
std::string lines_of(const std::string& start, const std::string& stop) {
  const std::string last = line_of(stop);
  return line_of(start) + last.substr(last.find(':')).replace(0, 1, "-");
}

/// The timer from @name-start to @name-stop.
Timer timer_of(const Report& report, const std::string& name) {
  return report.timer(line_of(name + "-start"), line_of(name + "-stop"));
}

/// Where its two timers start and stop.
Words reads_of(const Report& report) {
  Words reads;
  for (const Timer& timer : report.timers) reads = reads + Words{timer.start, timer.stop};
  return reads;
}

Words marked(const Words& marks) {
  Words lines(marks.size());
  std::ranges::transform(marks, lines.begin(), line_of);
  return lines;
}

// 20 x [clock; a kernel of 4 ms; clock; a kernel of 0.1 ms; read-back; clock]
void expect_wrong_phase(const Report& report) {
  ASSERT_THAT(report.timers, SizeIs(2));
  const Timer &model = report.timers[0], &loss = report.timers[1];
  EXPECT_EQ(model.calls, 20);
  EXPECT_FALSE(model.valid);
  EXPECT_THAT(model.host, steps_of(20, 0));
  EXPECT_THAT(model.synchronized, within(10, 20 * 4 * ms));
  EXPECT_EQ(loss.calls, 20);
  EXPECT_FALSE(loss.valid);
  EXPECT_THAT(loss.host, within(10, 20 * 4100 * us));
  EXPECT_THAT(loss.inherited_wait, within(10, 20 * 4 * ms));
  EXPECT_THAT(loss.synchronized, steps_of(20, 100 * us));
  EXPECT_THAT(report.finding_ids(), ElementsAre("unsynchronized-timer", "inherited-wait"));
}

void expect_sound_timer(const Report& report, const std::string& name, Ns length, int steps) {
  EXPECT_THAT(report.timers, SizeIs(1));
  const Timer timer = timer_of(report, name);
  EXPECT_TRUE(timer.valid) << timer.verdict;
  EXPECT_THAT(timer.host, steps_of(steps, length / steps));
  EXPECT_THAT(timer.synchronized, within(10, timer.host));
  EXPECT_LT(timer.inherited_wait, length / 100);
}

class TimerScenarios : public ScenarioTest {
 protected:
  void expect_wrong_phase_at(const Words& command, const Words& marks) {
    until_clean([&] {
      const Report report = report_on(command);
      expect_wrong_phase(report);
      EXPECT_EQ(reads_of(report), marked(marks));
    });
  }

  void expect_silent(const Words& command, const std::string& timer, Ns length, int steps = 1) {
    until_clean([&] {
      const Report report = report_on(command);
      expect_sound_timer(report, timer, length, steps);
      // In a loop, a slow host loses enough time at the read-backs for that one.
      EXPECT_THAT(report.finding_ids(), Each(Eq("sync-in-loop")));
    });
  }

  Words python(const std::string& form) const {
    return {"python3", program_source("wrong_phase.py"), library, form};
  }

  const std::string binary = program("scenario"), library = program("libscenario.so");
};

TEST_F(TimerScenarios, WrongPhase) {
  until_clean([&] {
    const Report slow = scenario("wrong-phase"), fixed = scenario("wrong-phase", "fixed");
    expect_wrong_phase(slow);
    const Words reads = marked({"phase-start", "phase-middle", "phase-middle", "phase-end"});
    ASSERT_EQ(reads_of(slow), reads);
    EXPECT_EQ(slow.finding("unsynchronized-timer").where, lines_of("phase-start", "phase-middle"));
    EXPECT_EQ(slow.finding("inherited-wait").where, lines_of("phase-middle", "phase-end"));
    EXPECT_THAT(slow.finding("inherited-wait").evidence, HasSubstr(line_of("phase-read")));

    ASSERT_EQ(reads_of(fixed), reads);
    for (const std::size_t index : {0, 1}) {
      EXPECT_TRUE(fixed.timers[index].valid);
      EXPECT_THAT(fixed.timers[index].host,
                  within(10, slow.timers[index].synchronized, 20 * 30 * us));
    }
    EXPECT_THAT(fixed.finding_ids(), IsEmpty());
  });
}

TEST_F(TimerScenarios, WrongPhaseThroughAFunction) {
  expect_wrong_phase_at({binary, "by-function"},
                        {"function-start", "function-middle", "function-middle", "function-end"});
}

TEST_F(TimerScenarios, WrongPhaseThroughAClass) {
  expect_wrong_phase_at({binary, "by-class"}, {"class-model-start", "class-model-stop",
                                               "class-loss-start", "class-loss-stop"});
}

TEST_F(TimerScenarios, WrongPhaseThroughAMacro) {
  expect_wrong_phase_at({binary, "by-macro"},
                        {"macro-model", "macro-model", "macro-loss", "macro-loss"});
}

TEST_F(TimerScenarios, WrongPhaseInPython) {
  if (!has("python3")) GTEST_SKIP() << "no python3";
  for (const char* clock : {"time", "perf_counter"}) {
    expect_wrong_phase_at(python(clock),
                          {"python-start", "python-middle", "python-middle", "python-end"});
  }
  expect_wrong_phase_at(python("timeit"),
                        {"timeit-model", "timeit-model", "timeit-loss", "timeit-loss"});
}

TEST_F(TimerScenarios, WrongPhaseInJava) {
  if (!has("javac")) GTEST_SKIP() << "no JDK";
  ASSERT_EQ(run(plain({"javac", "-d", ".", program_source("WrongPhase.java")})).exit_code, 0);
  until_clean([&] { expect_wrong_phase(report_on({"java", "-cp", ".", "WrongPhase", library})); });
}

TEST_F(TimerScenarios, WrongPhaseInJulia) {
  if (!has("julia")) GTEST_SKIP() << "no julia";
  const Words command{"julia", "--startup-file=no", program_source("wrong_phase.jl"), library};
  until_clean([&] { expect_wrong_phase(report_on(command)); });
}

TEST_F(TimerScenarios, EventsGetThePhasesRight) {
  until_clean([&] {
    const Report report = scenario("by-events");
    ASSERT_EQ(reads_of(report),
              marked({"events-start", "events-middle", "events-middle", "events-end"}));
    EXPECT_TRUE(report.timers[0].valid && report.timers[1].valid);
    EXPECT_THAT(report.timers[0].host, within(10, 20 * 4 * ms));
    EXPECT_THAT(report.timers[1].host, within(10, 20 * ms));
    EXPECT_THAT(report.finding_ids(), IsEmpty());
  });
}

TEST_F(TimerScenarios, BogusSpeedup) {
  until_clean([&] {
    const Report report = scenario("bogus-speedup");
    const Timer before = timer_of(report, "old"), after = timer_of(report, "new");
    EXPECT_TRUE(before.valid);
    EXPECT_FALSE(after.valid);
    EXPECT_THAT(after.host, steps_of(1, 0));
    EXPECT_THAT(before.synchronized, within(20, 4 * ms));
    EXPECT_THAT(after.synchronized, steps_of(1, ms));
    EXPECT_THAT(report.finding_ids(), ElementsAre("unsynchronized-timer"));
    EXPECT_EQ(report.finding("unsynchronized-timer").where, lines_of("new-start", "new-stop"));
  });
}

TEST_F(TimerScenarios, LateVictim) {
  until_clean([&] {
    const Report report = scenario("late-victim");
    const Timer timer = timer_of(report, "victim");
    EXPECT_THAT(timer.host, within(10, 132 * ms));
    EXPECT_THAT(timer.inherited_wait, within(10, 130 * ms));
    EXPECT_THAT(timer.synchronized, steps_of(2, ms));
    EXPECT_THAT(report.finding_ids(), ElementsAre("inherited-wait"));
    EXPECT_THAT(report.finding("inherited-wait").evidence, HasSubstr(line_of("victim-read")));
  });
  expect_silent({binary, "late-victim", "fixed"}, "victim", 2 * ms);
}

TEST_F(TimerScenarios, WrongDevice) {
  if (run(plain({binary, "wrong-device"})).out.starts_with("needs two GPUs")) {
    GTEST_SKIP() << "needs two GPUs";
  }
  until_clean([&] {
    const Report report = scenario("wrong-device");
    EXPECT_THAT(timer_of(report, "device").synchronized, within(10, 20 * ms));
    EXPECT_THAT(report.finding_ids(), ElementsAre("unsynchronized-timer"));
    EXPECT_THAT(report.finding("unsynchronized-timer").evidence,
                HasSubstr("The sync covered device 0"));
  });
  expect_silent({binary, "wrong-device", "fixed"}, "device", 20 * ms);
}

TEST_F(TimerScenarios, WrongStream) {
  until_clean([&] {
    const Report report = scenario("wrong-stream");
    EXPECT_THAT(timer_of(report, "stream").host, steps_of(1, 0));
    EXPECT_THAT(timer_of(report, "stream").synchronized, steps_of(1, 2 * ms));
    EXPECT_THAT(report.finding_ids(), ElementsAre("unsynchronized-timer"));
    EXPECT_THAT(report.finding("unsynchronized-timer").evidence, HasSubstr("another stream"));
  });
  for (const char* form : {"blocking", "fixed"}) {
    expect_silent({binary, "wrong-stream", form}, "stream", 2 * ms);
  }
}

TEST_F(TimerScenarios, ColdStart) {
  until_clean([&] {
    const Report report = scenario("cold-start");
    const Timer timer = timer_of(report, "cold");
    EXPECT_FALSE(timer.valid);
    EXPECT_THAT(timer.startup, within(10, timer.host - ms));
    EXPECT_THAT(report.finding_ids(), ElementsAre("startup-in-timing"));
    EXPECT_EQ(report.finding("startup-in-timing").where, lines_of("cold-start", "cold-stop"));
  });
  expect_silent({binary, "cold-start", "fixed"}, "cold", ms);
}

TEST_F(TimerScenarios, ColdStartOnAWorker) {
  until_clean([&] {
    const Timer timer = timer_of(scenario("cold-start", "worker"), "cold");
    EXPECT_FALSE(timer.valid);
    EXPECT_THAT(timer.startup, within(20, timer.host - ms));
  });
}

TEST_F(TimerScenarios, AColdTimerThatStopsEarlyIsToldTheTimeOfItsKernel) {
  until_clean([&] {
    scenario("cold-start", "early");
    EXPECT_THAT(run(kernscope({"report", file})).out,
                ::testing::ContainsRegex(" 2[0-4]\\.[0-9] ms  stopped too early"));
  });
}

TEST_F(TimerScenarios, Sound) {
  expect_silent({binary, "sound"}, "sound", 40 * ms, 20);
}

TEST_F(TimerScenarios, Polled) {
  for (const char* form : {"", "thread"}) expect_silent({binary, "polled", form}, "polled", 5 * ms);
}

TEST_F(TimerScenarios, Logger) {
  expect_silent({binary, "logger"}, "logger", 20 * 20 * ms, 20);
  for (const char* form : {"", "inline"}) {
    expect_silent({binary, "stamped", form}, "stamped", 2 * ms);
  }
}

TEST_F(TimerScenarios, LoggerInPython) {
  if (!has("python3")) GTEST_SKIP() << "no python3";
  expect_silent(python("logging"), "logging", 20 * 20 * ms, 20);
}

TEST_F(TimerScenarios, Nested) {
  until_clean([&] {
    const Report report = scenario("nested");
    EXPECT_THAT(report.timers, SizeIs(2));
    EXPECT_TRUE(timer_of(report, "outer").valid);
    EXPECT_FALSE(timer_of(report, "inner").valid);
    EXPECT_THAT(report.finding_ids(), ElementsAre("unsynchronized-timer"));
    EXPECT_EQ(report.finding("unsynchronized-timer").where, lines_of("inner-start", "inner-stop"));
  });
}

TEST_F(TimerScenarios, Overlap) {
  expect_silent({binary, "overlap"}, "overlap", 10 * ms);
}

}  // namespace
}  // namespace kernscope::testing
