#include "timeline/breakdown.hpp"

#include <gtest/gtest.h>

#include <random>

#include "testing/scene.hpp"

namespace kernscope::timeline {
namespace {

using analysis::Cause;
using analysis::Gaps;
using analysis::IterationSeries;
using analysis::Timing;
using model::Kind;
using model::Memory;
using model::Ns;
using model::Window;
using testing::recording_of;
using testing::Scene;

// Every microsecond: a kernel of 100, 101, 102 ... ns, two uploads and a call.
model::Recording steps(Ns count) {
  return recording_of([=](Scene& scene) {
    for (Ns step = 0; step < count; ++step) {
      const Ns start = step * 1000;
      scene.kernel(step < 10 ? "a::relax()" : "b::relax()", start, start + 100 + step % 100);
      scene.upload(Memory::pinned, start + 300, start + 320, 64);
      scene.upload(Memory::pageable, start + 400, start + 450, 8);
      scene.call("cudaFree", start + 500, start + 507);
    }
  });
}

TEST(Breakdown, TablesHoldTheEventsThatStartInTheWindow) {
  const model::Recording recording = steps(20);
  const analysis::Summary whole = analysis::summarize(recording);
  const analysis::Summary part = operations_in(recording, whole, {2000, 5001});
  ASSERT_EQ(part.kernels.size(), 1);
  EXPECT_EQ(part.kernels[0].timing, (Timing{4, 102 + 103 + 104 + 105, 102, 105}));
  EXPECT_EQ(part.kernels[0].median, 103);
  ASSERT_EQ(part.copies.size(), 2);
  EXPECT_EQ(part.copies[0].timing.total, 3 * 50);
  EXPECT_EQ(part.copies[1].bytes, 3 * 64);
  EXPECT_EQ(calls_in(recording, {2000, 5001}).calls.at(0).timing, (Timing{3, 21, 7, 7}));
  EXPECT_EQ(operations_in(recording, whole, {2001, 5000}).kernels.at(0).timing.count, 2);
  EXPECT_TRUE(operations_in(recording, whole, {600, 1000}).stages.empty());
}

TEST(Breakdown, KernelsKeepTheNamesAndStagesOfTheWholeRun) {
  const model::Recording recording = steps(20);
  analysis::Settings settings;
  settings.stages.extend("optimizer relax\n", "the test");
  const analysis::Summary whole = analysis::summarize(recording, no_progress, settings);
  const analysis::Summary part = operations_in(recording, whole, {0, 2000});
  EXPECT_EQ(part.kernels.at(0).short_name, "a::relax");
  ASSERT_EQ(part.stages.size(), 2);
  EXPECT_EQ(part.stages[0].name, "optimizer");
  EXPECT_EQ(part.stages[0].timing.total, 100 + 101);
  EXPECT_EQ(part.stages[1].name, "transfer");
  EXPECT_EQ(part.stages[1].timing.total, 2 * (20 + 50));
}

TEST(Breakdown, ReadsOnlyTheBlocksThatTouchTheWindow) {
  int reads = 0;
  const auto count = [&](double /*share*/) { ++reads; };
  const auto calls = calls_in(steps(5 * 4096), {10'000'000, 10'100'000}, count).calls;
  EXPECT_EQ(calls.at(0).timing.count, 100);
  EXPECT_EQ(reads, 1);
}

TEST(Breakdown, HistogramHasExactPercentiles) {
  const model::Recording recording = steps(300);
  const Histogram found =
      histogram_of(recording, {{Kind::kernel, "b::relax()"}}, {100'000, 200'000});
  EXPECT_EQ(found.timing, (Timing{100, (100 + 199) * 50, 100, 199}));
  EXPECT_EQ(found.median, 149);
  EXPECT_EQ(found.p90, 189);
  EXPECT_EQ(found.p99, 198);

  const Subject pinned{Kind::copy, "memcpy HtoD", Memory::pinned, Memory::device};
  const Histogram alike = histogram_of(recording, {pinned}, all_time);
  EXPECT_EQ(alike.timing, (Timing{300, 6000, 20, 20}));
  EXPECT_EQ(alike.bins.size(), 1);
  EXPECT_TRUE(histogram_of(recording, {{Kind::call, "b::relax()"}}, all_time).bins.empty());
}

TEST(Breakdown, BinsAdjoinAndAgreeWithCounting) {
  std::mt19937_64 random(6);
  for (int round = 0; round < 40; ++round) {
    std::vector<Ns> durations(1 + random() % 200);
    const auto bits = 1 + random() % 40;
    for (Ns& time : durations) time = static_cast<Ns>(random() >> (63 - random() % bits));
    const model::Recording recording = recording_of([&](Scene& scene) {
      for (const Ns time : durations) scene.kernel("k", 0, time);
    });
    Ns next = std::ranges::min(durations);
    for (const auto& bin : histogram_of(recording, {{Kind::kernel, "k"}}, all_time).bins) {
      const auto is_in = [&](Ns time) { return time >= bin.least && time <= bin.most; };
      EXPECT_EQ(bin.least, std::exchange(next, bin.most + 1));
      EXPECT_EQ(bin.count, std::ranges::count_if(durations, is_in));
    }
    EXPECT_EQ(next, std::ranges::max(durations) + 1);
  }
}

TEST(Breakdown, FindsTheLongestWithinALimit) {
  const model::Recording recording = steps(100);
  const Subjects kernel{{Kind::kernel, "b::relax()"}};
  const auto start_within = [&](Ns most) {
    return longest_of(recording, kernel, all_time, most).value_or(model::Event{}).start;
  };
  EXPECT_EQ(start_within(1000), 99'000);
  EXPECT_EQ(start_within(150), 50'000);
  EXPECT_EQ(longest_of(recording, kernel, {0, 10'000}), std::nullopt);
}

// Each takes 100 ns: 30 of kernels, 10 of copies and 60 idle.
IterationSeries series_of(Ns count, Ns period) {
  IterationSeries series(std::make_shared<analysis::looping::PageFile>());
  for (Ns index = 0; index < count; ++index) {
    series.add({index * period, 100, 60, {2, 30, 10, 0, index}, static_cast<double>(index % 7)});
  }
  return series;
}

IdleSource steady_idle(Ns launch_percent, Ns sync_percent, bool is_one_device = true) {
  const auto gaps_in = [=](Window window) {
    Gaps gaps;
    gaps[Cause::launch] = (window.end - window.start) * launch_percent / 100;
    gaps[Cause::sync] = (window.end - window.start) * sync_percent / 100;
    return gaps;
  };
  return {gaps_in, is_one_device};
}

TEST(IterationBars, GroupEquallyManyAndKeepTheirNumbers) {
  const auto bars = iteration_bars(series_of(1000, 100), {950, 11'200}, 25, steady_idle(40, 20));
  ASSERT_EQ(bars.size(), 21);  // 102 iterations, five to a bar.
  EXPECT_EQ(bars[0].first, 11);
  EXPECT_EQ(bars[0].last, 15);
  EXPECT_EQ(bars[0].kernel_time, 150);
  EXPECT_EQ(bars[0].copy_time, 50);
  EXPECT_EQ(bars[0].gaps[Cause::launch], 200);
  EXPECT_EQ(bars[0].gaps[Cause::sync], 100);
  EXPECT_EQ(bars[0].blocks, 14);
  EXPECT_EQ(bars[0].frontier, 6);
  EXPECT_EQ(bars[20].count, 2);
  EXPECT_EQ(bars[20].longest, (Window{11'000, 11'100}));
  EXPECT_EQ(iteration_bars(series_of(25, 100), all_time, 25, steady_idle(0, 0)).size(), 25);
  EXPECT_TRUE(iteration_bars(series_of(25, 100), {1, 100}, 25, steady_idle(0, 0)).empty());
}

TEST(IterationBars, TakeNoCauseFromBetweenTheIterations) {
  const auto gaps_in = [](Window window) {
    Gaps gaps;
    gaps[window.end - window.start == 100 ? Cause::launch : Cause::host] = 60;
    return gaps;
  };
  const auto bars = iteration_bars(series_of(50, 1000), all_time, 1, {gaps_in});
  EXPECT_EQ(bars.at(0).gaps[Cause::launch], 50 * 60);
  EXPECT_EQ(bars.at(0).gaps.total(), 50 * 60);
}

TEST(IterationBars, ClaimNoCauseThatTheGapsDoNotShow) {
  const auto explained = [](const IdleSource& idle) {
    return iteration_bars(series_of(1, 100), all_time, 1, idle).at(0).gaps.total();
  };
  EXPECT_EQ(explained(steady_idle(15, 0)), 15);
  EXPECT_EQ(explained(steady_idle(70, 20)), 60);
  EXPECT_EQ(explained(steady_idle(40, 20, false)), 60);
  EXPECT_EQ(explained(steady_idle(70, 90, false)), 0);
}

}  // namespace
}  // namespace kernscope::timeline
