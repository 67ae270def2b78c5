// Phases and stopwatches, exactly. Each read of the clock takes 1 ns.

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "machine.hpp"

namespace kernscope::testing {
namespace {

using analysis::Summary;
using Verdict = analysis::Timer::Verdict;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

// Host, GPU, inherited and synchronized time, in whole microseconds.
std::array<Ns, 4> four(const analysis::SpanTimes& times) {
  return {times.host / us, times.gpu / us, times.inherited_wait / us, times.synchronized / us};
}

std::vector<std::string> paths(const Summary& summary) {
  std::vector<std::string> all;
  for (const analysis::Phase& phase : summary.phases) {
    all.push_back((phase.parent != model::unknown ? all[phase.parent] + "/" : "") + phase.name);
  }
  return all;
}

std::vector<std::pair<std::string, Verdict>> verdicts(const Summary& summary) {
  std::vector<std::pair<std::string, Verdict>> all;
  for (const analysis::Timer& timer : summary.timers)
    all.emplace_back(place_of(timer), timer.verdict);
  return all;
}

auto is(const char* place, Verdict verdict) {
  return std::pair(std::string(place), verdict);
}

TEST(Phases, ChargeWorkToWhoLaunchedItAndNotToWhoWaited) {
  const Summary summary = summary_of([](Machine& m) {
    for (const char* step : {"step#11", "step#12"}) {
      m.range(step, [&] {
        m.host(us);
        m.range("model", [&] { m.launch(4 * ms); });
        m.range("loss", [&] { m.launch(100 * us), m.read(); });
      });
    }
  });
  ASSERT_THAT(paths(summary), ElementsAre("step", "step/model", "step/loss"));
  EXPECT_THAT(four(summary.phases[0].times), ElementsAre(2 * 4107, 2 * 4102, 0, 2 * 4107));
  EXPECT_THAT(four(summary.phases[1].times), ElementsAre(2 * 4, 2 * 4000, 0, 2 * 4004));
  EXPECT_THAT(four(summary.phases[2].times), ElementsAre(2 * 4102, 2 * 102, 2 * 3996, 2 * 106));
  EXPECT_THAT(finding_ids(summary), IsEmpty());
}

TEST(Phases, NumbersWithinANameCountOnlyIfThereAreMany) {
  const Summary summary = summary_of([](Machine& m) {
    for (int call = 0; call < 300; ++call) {
      m.range(fmt::format("conv2d, n = {0}, id = {0}", call), [&] { m.host(4); });
      m.range("layer " + std::to_string(call % 2) + " done", [&] { m.host(2 - call % 2); });
    }
  });
  EXPECT_THAT(paths(summary), ElementsAre("conv2d, n = *, id = *", "layer 0 done", "layer 1 done"));
  EXPECT_EQ(summary.ranges.at(0).timing.count, 300);
}

TEST(Phases, FollowEventsBetweenStreams) {
  const Summary summary = summary_of([](Machine& m) {
    m.launch(5 * ms, "producer", 1), m.record(9);
    m.stream = 8;
    m.range("consumer", [&] { m.wait_in_stream(9), m.launch(ms, "consumer", 1), m.sync_stream(); });
  });
  EXPECT_THAT(four(summary.phases.at(0).times), ElementsAre(6000, 1000, 4996, 1004));
}

TEST(Phases, OwnTheWorkOfAWorkerButNotOfAPrefetcher) {
  const Summary summary = summary_of([](Machine& m) {
    m.range("fwd", [&] { repeat(50, [&] { m.launch(100 * us); }); });
    m.range("bwd", [&] {
      m.thread = 102;
      m.host(us);
      m.range("layer", [&] { repeat(100, [&] { m.launch(100 * us); }); });
      m.host(us);
      m.thread = 101;
    });
    m.sync();
    m.thread = 103, m.stream = 8, m.now = ms + us;
    repeat(100, [&] { m.copy(model::Direction::host_to_device, 1000, 50 * us); });
  });
  ASSERT_THAT(paths(summary), ElementsAre("bwd", "bwd/layer", "fwd"));
  EXPECT_THAT(four(summary.phases[0].times), ElementsAre(402, 10000, 0, 10005));
  EXPECT_EQ(summary.phases[2].times.gpu, 5 * ms);
}

TEST(Phases, AreUnknownWhereLaunchesHaveNoRecord) {
  const Summary summary = summary_of(
      [](Machine& m) { m.range("solve", [&] { m.call("cudaLaunchKernel", m.now + us); }); });
  EXPECT_FALSE(summary.phases.at(0).times.is_known());
}

TEST(Phases, AreUnknownWhereTheGpuWorkHasNoLaunches) {
  const Summary summary = summary_of([](Machine& m) {
    m.range("solve", [&] { m.scene.kernel("work", m.now, m.now + us, 5), m.host(ms); });
  });
  EXPECT_FALSE(summary.phases.at(0).times.is_known());
}

TEST(Operators, AreSummedByNameWithoutCountingRecursionTwice) {
  const Summary summary = summary_of([](Machine& m) {
    const auto op = [&](const char* name, const std::function<void()>& body) {
      m.range(
          name, [&] { m.host(us), body(); }, model::Kind::framework_op);
    };
    op("linear", [&] { op("mm", [&] { op("mm", [&] { m.launch(ms); }); }); });
    op("mm", [&] { m.launch(ms); });
  });
  ASSERT_EQ(summary.operators.size(), 2);
  EXPECT_EQ(summary.operators[0].name, "mm");
  EXPECT_EQ(summary.operators[0].times.calls, 2);
  EXPECT_EQ(summary.operators[0].times.gpu, 2 * ms);
}

TEST(Timers, OneStopsEarlyAndTheNextPaysForIt) {
  const Summary summary = summary_of([](Machine& m) {
    repeat(20, [&] {
      m.clock(10), m.launch(4 * ms), m.clock(12), m.launch(100 * us);
      m.next_site = m.site(14);
      m.read(), m.clock(15);
    });
  });
  ASSERT_THAT(verdicts(summary), ElementsAre(is("app.cu:10-12", Verdict::stopped_early),
                                             is("app.cu:12-15", Verdict::inherited_wait)));
  EXPECT_THAT(four(summary.timers[0].times), ElementsAre(20 * 4, 20 * 4000, 0, 20 * 4004));
  EXPECT_EQ(summary.timers[1].times.synchronized, 20 * (106 * us + 1));
  EXPECT_THAT(finding(summary, "inherited-wait").evidence, HasSubstr("cudaMemcpy at app.cu:14"));
}

TEST(Timers, AreWrongOnlyBeyondBothTenPercentAndFiftyMicroseconds) {
  const auto verdict = [](Ns host, Ns unawaited) {
    return summary_of(
               [&](Machine& m) { m.clock(1), m.host(host), m.launch(unawaited), m.clock(2); })
        .timers.at(0)
        .verdict;
  };
  EXPECT_EQ(verdict(0, 49 * us), Verdict::sound);
  EXPECT_EQ(verdict(0, 51 * us), Verdict::stopped_early);
  EXPECT_EQ(verdict(9100 * us, 900 * us), Verdict::sound);
  EXPECT_EQ(verdict(8900 * us, 1100 * us), Verdict::stopped_early);
}

TEST(Timers, ASyncOfTheWrongDeviceIsNamed) {
  const Summary summary = summary_of([](Machine& m) {
    m.clock(1);
    m.device = 1, m.launch(ms);
    m.device = 0, m.sync(), m.clock(2);
  });
  EXPECT_THAT(finding(summary, "unsynchronized-timer").evidence,
              HasSubstr("covered device 0, and the work ran on device 3"));
}

TEST(Timers, PollingIsAWaitAndCanBeInherited) {
  const Summary summary = summary_of([](Machine& m) {
    m.clock(1), m.launch(5 * ms), m.record(9), m.poll(9), m.clock(2);
    m.launch(3 * ms);
    m.clock(1, "later"), m.launch(ms), m.record(9), m.poll(9), m.clock(2, "later");
  });
  ASSERT_EQ(summary.timers.size(), 2);
  EXPECT_EQ(summary.timers[0].verdict, Verdict::sound);
  EXPECT_EQ(summary.timers[1].times.synchronized / us, 1005);
}

TEST(Timers, ThreeReadsRoundLaunchesAndAWaitAreOneSoundTimer) {
  const Summary summary =
      summary_of([](Machine& m) { m.clock(1), m.launch(ms), m.clock(2), m.sync(), m.clock(3); });
  EXPECT_THAT(verdicts(summary), ElementsAre(is("app.cu:1-3", Verdict::sound)));
  EXPECT_THAT(four(summary.timers.at(0).times), ElementsAre(1004, 1000, 0, 1004));
}

TEST(Timers, WithoutLineTablesAnInlinedSleepRaisesNoAlarm) {
  const Summary summary = summary_of([](Machine& m) {
    const auto read_at = [&](const char* offset) { m.file = offset, m.clock(0); };
    read_at("app+0x10"), m.launch(8 * ms);
    repeat(2, [&] { read_at("app+0x20"), m.host(ms), read_at("app+0x30"); });
    m.sync(), read_at("app+0x40");
  });
  ASSERT_EQ(summary.timers.size(), 1);
  EXPECT_THAT(four(summary.timers[0].times), ElementsAre(8004, 8000, 0, 8004));
}

TEST(Timers, NestByFunction) {
  const Summary summary = summary_of([](Machine& m) {
    m.clock(1), m.clock(21, "inner"), m.launch(ms), m.clock(22, "inner"), m.sync(), m.clock(2);
  });
  EXPECT_THAT(verdicts(summary),
              ::testing::UnorderedElementsAre(is("app.cu:1-2", Verdict::sound),
                                              is("app.cu:21-22", Verdict::stopped_early)));
}

TEST(Timers, ATotalPairsWithItsOwnEndAcrossInnerReads) {
  const Summary summary = summary_of([](Machine& m) {
    m.clock(1);
    for (int step = 0; step < 20; ++step) {
      m.clock(3), m.host(ms), m.clock(4), m.launch(3 * ms);
      if (step % 5 == 0) m.clock(6);
    }
    m.sync(), m.clock(9);
  });
  EXPECT_THAT(verdicts(summary), ElementsAre(is("app.cu:1-9", Verdict::sound)));
}

TEST(Timers, AReadThatTheFirstIterationSkipsKeepsItsPlace) {
  const Summary summary = summary_of([](Machine& m) {
    for (int step = 0; step < 20; ++step) {
      m.clock(1);
      if (step > 0) m.launch(3 * ms), m.clock(4);
      m.sync(), m.clock(6);
    }
  });
  EXPECT_THAT(verdicts(summary), ElementsAre(is("app.cu:1-6", Verdict::sound)));
}

TEST(Timers, TwoReadsOnALineAreAMacroOrTheCompilersCopies) {
  const Summary macro = summary_of([](Machine& m) {
    repeat(3, [&] { m.ordinal = 0, m.clock(5), m.launch(ms), m.ordinal = 1, m.clock(5); });
  });
  EXPECT_THAT(verdicts(macro), ElementsAre(is("app.cu:5", Verdict::stopped_early)));
  const Summary unrolled = summary_of([](Machine& m) {
    for (int step = 0; step < 20; ++step) {
      m.ordinal = step % 2, m.clock(5), m.launch(ms), m.sync(), m.clock(8), m.launch(ms), m.sync();
    }
  });
  EXPECT_THAT(verdicts(unrolled), ElementsAre(is("app.cu:5-8", Verdict::sound)));
  EXPECT_EQ(unrolled.timers.at(0).times.calls, 20);
}

TEST(Timers, EveryLapCounts) {
  for (const bool reads_again : {false, true}) {
    const Summary summary = summary_of([&](Machine& m) {
      m.clock(1);
      repeat(30, [&] {
        m.launch(5 * ms), m.clock(4);
        if (reads_again) m.clock(5);
      });
    });
    ASSERT_THAT(verdicts(summary), ElementsAre(is("app.cu:1-4", Verdict::stopped_early)));
    EXPECT_EQ(summary.timers[0].times.synchronized / us, 30 * 5004);
  }
}

TEST(Timers, LapsCountBesideATotal) {
  const Summary summary = summary_of([](Machine& m) {
    m.clock(1), m.clock(2);
    repeat(10, [&] { m.launch(8 * ms), m.clock(4); });
    m.sync(), m.clock(6);
  });
  ASSERT_THAT(verdicts(summary), ElementsAre(is("app.cu:2-4", Verdict::stopped_early),
                                             is("app.cu:1-6", Verdict::sound)));
  EXPECT_EQ(summary.timers[0].times.synchronized / us, 10 * 8004);
}

TEST(Timers, EachBranchStopsTheReadBeforeBoth) {
  for (const int turn : {1, 6}) {
    const Summary summary = summary_of([&](Machine& m) {
      for (int round = 0; round < 12; ++round) {
        m.sync(), m.clock(1);
        if (round / turn % 2 == 0) {
          m.launch(5 * ms), m.sync(), m.clock(3);
        } else {
          m.launch(3 * ms), m.clock(5);
        }
      }
    });
    ASSERT_THAT(verdicts(summary), ElementsAre(is("app.cu:1-3", Verdict::sound),
                                               is("app.cu:1-5", Verdict::stopped_early)));
    EXPECT_EQ(summary.timers[1].times.synchronized / us, 6 * 3004);
  }
}

TEST(Timers, EventsNeedNotTimeAnotherDevicesWork) {
  const Summary summary = summary_of([](Machine& m) {
    m.record(1);
    m.device = 1, m.launch(30 * ms);
    m.device = 0, m.launch(ms), m.record(2), m.sync(), m.elapsed(1, 2);
  });
  EXPECT_EQ(summary.timers.at(0).verdict, Verdict::sound);
}

TEST(Timers, EventsOnAChosenStreamTimeItsOwnWork) {
  const auto timer_on = [](int stream, Ns own_work) {
    const Summary summary = summary_of([&](Machine& m) {
      m.scene.builder.context(0, 1).default_stream = 7;
      m.stream = stream, m.record(1), m.launch(own_work);
      m.stream = 9, m.launch(30 * ms);
      m.stream = stream, m.record(2), m.sync(), m.elapsed(1, 2);
    });
    return summary.timers.at(0).verdict;
  };
  EXPECT_EQ(timer_on(8, 200 * us), Verdict::sound);
  EXPECT_NE(timer_on(8, 2 * us), Verdict::sound);    // Only a counter was cleared there.
  EXPECT_NE(timer_on(7, 200 * us), Verdict::sound);  // Events land on the default stream unasked.
}

TEST(Timers, ObjectsPairTheirEntryWithTheirExit) {
  const Summary summary = summary_of([](Machine& m) {
    const auto with = [&](int line, const std::function<void()>& body) {
      m.clock(90, "Timer.__enter__", m.site(line)), body(),
          m.clock(91, "Timer.__exit__", m.site(line));
    };
    with(1, [&] {
      with(2, [&] { m.launch(ms); });
      m.launch(ms);
      with(5, [&] { m.host(ms); });
      m.sync();
    });
  });
  EXPECT_THAT(verdicts(summary),
              ElementsAre(is("app.cu:2", Verdict::stopped_early), is("app.cu:1", Verdict::sound)));
}

TEST(Timers, AHelperIsNamedWithEachOfItsCallers) {
  const Summary summary = summary_of([](Machine& m) {
    for (const int line : {20, 21}) {
      m.clock(5, "timed", m.site(line)), m.launch(ms), m.sync(), m.clock(7, "timed", m.site(line));
    }
  });
  EXPECT_THAT(verdicts(summary), ElementsAre(is("app.cu:5-7 from app.cu:20", Verdict::sound),
                                             is("app.cu:5-7 from app.cu:21", Verdict::sound)));
}

TEST(Timers, AStopEventMayBeRecordedAgain) {
  const Summary summary = summary_of([](Machine& m) {
    m.record(1), repeat(10, [&] { m.launch(ms), m.record(2); }), m.sync(), m.elapsed(1, 2);
  });
  EXPECT_EQ(summary.timers.at(0).times.host / us, 10004);
}

TEST(Timers, AWrappedReadCountsAsItsCallers) {
  const Summary summary = summary_of([](Machine& m) {
    m.clock(90, "now", m.site(5)), m.launch(ms), m.clock(90, "now", m.site(7));
  });
  EXPECT_THAT(verdicts(summary), ElementsAre(is("app.cu:5-7", Verdict::stopped_early)));
}

TEST(Timers, TimeStampsAndTheWayRoundALoopAreNoTimers) {
  const Summary summary = summary_of([](Machine& m) {
    repeat(5, [&] {
      m.clock(1), m.launch(ms), m.clock(90, "stamp", m.site(2)), m.launch(ms), m.sync(), m.clock(4);
      m.clock(80, "show"), m.launch(ms), m.sync();
    });
  });
  EXPECT_THAT(verdicts(summary), ElementsAre(is("app.cu:1-4", Verdict::sound)));
}

TEST(Timers, OneThatHoldsSetUpIsToldHowMuch) {
  const Summary summary = summary_of(
      [](Machine& m) { m.clock(1), m.free(300 * ms), m.launch(ms), m.sync(), m.clock(2); });
  EXPECT_THAT(finding_ids(summary), ElementsAre("startup-in-timing"));
  EXPECT_EQ(summary.timers.at(0).startup, 300 * ms);
}

TEST(Timers, TheProfilersStartUpIsSetUpAndItsFlushesAreNot) {
  const Summary summary = summary_of([](Machine& m) {
    m.clock(1), m.overhead("profiler start-up", 200 * ms), m.overhead("driver start-up", 50 * ms);
    m.launch(ms), m.overhead("profiler: buffer flush", 3 * ms), m.sync(), m.clock(2);
  });
  EXPECT_EQ(summary.timers.at(0).startup, 250 * ms);
}

TEST(Timers, SetUpCountsOnlyWhileTheGpuHasNothingToDo) {
  const auto timer_round = [](Ns loading) {
    const Summary summary = summary_of([&](Machine& m) {
      m.clock(1), m.launch(10 * ms), m.overhead("lazy function loading", loading);
      m.launch(ms), m.sync(), m.clock(2);
    });
    return summary.timers.at(0);
  };
  EXPECT_EQ(timer_round(8 * ms).verdict, Verdict::sound);
  EXPECT_EQ(timer_round(8 * ms).startup, 0);
  EXPECT_EQ(timer_round(14 * ms).startup, 4 * ms);
}

TEST(Timers, SetUpAfterTheLastCallCounts) {
  const Summary summary = summary_of([](Machine& m) {
    m.clock(1), m.launch(ms), m.sync(), m.overhead("module loading", 5 * ms), m.clock(2);
  });
  EXPECT_EQ(summary.timers.at(0).startup, 5 * ms);
}

TEST(Timers, EventsMustBeOnTheStreamOfTheWork) {
  const Summary sound = summary_of([](Machine& m) {
    m.launch(9 * ms), m.record(1), m.launch(2 * ms), m.record(2), m.sync(), m.elapsed(1, 2);
  });
  EXPECT_EQ(sound.timers.at(0).verdict, Verdict::sound);
  EXPECT_EQ(sound.timers.at(0).times.host, 2 * ms);
  const Summary wrong = summary_of([](Machine& m) {
    m.record(1);
    m.stream = 8, m.launch(2 * ms);
    m.stream = 7, m.record(2), m.sync(), m.elapsed(1, 2);
  });
  EXPECT_THAT(finding(wrong, "unsynchronized-timer").evidence, HasSubstr("another stream"));
}

}  // namespace
}  // namespace kernscope::testing
