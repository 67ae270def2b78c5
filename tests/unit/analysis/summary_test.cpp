#include "analysis/summary.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <map>
#include <numeric>
#include <random>

#include "support/error.hpp"
#include "testing/scene.hpp"

namespace kernscope::testing {
namespace {

using analysis::Summary;
using analysis::Timing;
using model::Kind;
using model::Memory;
using model::Ns;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

Summary summary_of(const Script& script) {
  return analysis::summarize(recording_of(script));
}

std::vector<std::string> counted_names(const auto& rows) {
  std::vector<std::string> names;
  names.reserve(rows.size());
  for (const auto& row : rows) names.push_back(fmt::format("{} x{}", row.name, row.timing.count));
  return names;
}

TEST(Summary, OverlapCountsOnceOnADeviceAndDevicesAddUp) {
  const Summary summary = summary_of([](Scene& scene) {
    scene.call("cudaMalloc", 20, 50);
    scene.range("all", 0, 2000);
    scene.kernel("a", 100, 300);
    scene.stream = 8;
    scene.kernel("b", 200, 400);
    scene.upload(Memory::pinned, 900, 1000, 64);
    scene.device = 1;
    scene.kernel("a", 150, 250);
  });
  EXPECT_EQ(summary.totals.kernel_time, 500);
  EXPECT_EQ(summary.totals.gpu_busy, 300 + 100 + 100);
  EXPECT_EQ(summary.totals.gpu_idle, 500);
  EXPECT_EQ(summary.totals.wall, 2000);
  EXPECT_EQ(summary.totals.before_first_call, 20);
  ASSERT_EQ(summary.devices.size(), 2U);
  EXPECT_EQ(summary.devices[1].device.number, 3);
  EXPECT_EQ(summary.devices[1].busy, 100);
  EXPECT_EQ(summary.devices[1].idle, 0);
  EXPECT_THAT(counted_names(summary.kernels), ElementsAre("a x2", "b x1"));
  EXPECT_EQ(summary.kernels[0].timing, (Timing{2, 300, 100, 200}));
  EXPECT_TRUE(summary.complete);
}

TEST(Summary, BusyIdleAndMediansMatchBruteForce) {
  constexpr Ns length = 600;
  for (unsigned seed = 0; seed < 200; ++seed) {
    std::mt19937 random(seed);
    const auto below = [&](int limit) { return static_cast<int>(random() % limit); };
    struct Device {
      std::vector<bool> busy = std::vector<bool>(length);
      Ns first = length, last = 0;
    } devices[2];
    std::vector<bool> captured(length, seed % 2 == 0);
    std::map<std::string, std::vector<Ns>> durations;
    const Summary summary = summary_of([&](Scene& scene) {
      for (Ns start = below(50); seed % 2 == 1 && start < 500; start += 100) {
        scene.catalog.windows.push_back({start, start + below(50)});
        std::fill(captured.begin() + start, captured.begin() + scene.catalog.windows.back().end,
                  true);
      }
      for (int left = 1 + below(seed % 5 == 0 ? 1000 : 40); left > 0; --left) {
        const Ns start = below(500), end = start + below(30);
        const std::string name = std::to_string(below(3));
        Device& device = devices[scene.device = below(2)];
        scene.stream = below(3);
        scene.kernel(name, start, end);
        durations[name].push_back(end - start);
        std::fill(device.busy.begin() + start, device.busy.begin() + end, true);
        device.first = std::min(device.first, start);
        device.last = std::max(device.last, end);
      }
    });
    Ns busy = 0, idle = 0;
    for (const Device& device : devices) {
      for (Ns time = device.first; time < device.last; ++time) {
        busy += device.busy[time];
        idle += !device.busy[time] && captured[time];
      }
    }
    ASSERT_EQ(summary.totals.gpu_busy, busy) << seed;
    ASSERT_EQ(summary.totals.gpu_idle, idle) << seed;
    ASSERT_EQ(summary.kernels.size(), durations.size());
    for (const analysis::KernelTimes& kernel : summary.kernels) {
      std::vector<Ns>& all = durations[kernel.name];
      std::sort(all.begin(), all.end());
      ASSERT_EQ(kernel.median, (all[(all.size() - 1) / 2] + all[all.size() / 2]) / 2) << seed;
      ASSERT_EQ(kernel.timing,
                (Timing{std::ssize(all), std::reduce(all.begin(), all.end()), all[0], all.back()}));
    }
  }
}

TEST(Summary, OneKernelIsOneRowWhateverItsShape) {
  const Summary summary = summary_of([](Scene& scene) {
    scene.add("k", {0, 10}, {.block_x = 32});
    scene.add("k", {10, 30}, {.block_x = 64});
    scene.builder.label({.name = scene.builder.string("never launched")});
  });
  EXPECT_THAT(counted_names(summary.kernels), ElementsAre("k x2"));
}

TEST(Summary, CopiesGoByMemoryKindAndPagingIsNoCopy) {
  const Summary summary = summary_of([](Scene& scene) {
    scene.upload(Memory::pageable, 0, 400, 1000);
    scene.upload(Memory::pinned, 400, 500, 1000);
    scene.upload(Memory::pinned, 500, 600, 3000);
    scene.add("", {600, 610, 0, 16}, {.kind = Kind::memset});
    scene.add("GPU page faults", {700, 900, 0, 12}, {.kind = Kind::paging});
    scene.add("migration", {700, 800, 0, 4096},
              {.kind = Kind::paging, .direction = model::Direction::migration_to_device});
  });
  EXPECT_THAT(counted_names(summary.copies), ElementsAre("memcpy HtoD x1", "memcpy HtoD x2"));
  EXPECT_EQ(summary.copies[1].source, Memory::pinned);
  EXPECT_EQ(summary.copies[1].bytes, 4000);
  EXPECT_EQ(summary.totals.copy_bytes, 5000);
  EXPECT_EQ(summary.totals.memsets, 1);
  EXPECT_EQ(summary.totals.gpu_busy, 610);
  ASSERT_EQ(summary.paging.size(), 2U);
  EXPECT_EQ(summary.paging[0].faults, 12);
  EXPECT_EQ(summary.paging[0].bytes, 0);
  EXPECT_EQ(summary.paging[1].bytes, 4096);
}

TEST(Summary, IterationsShareARowAndLayersDoNot) {
  const Summary summary = summary_of([](Scene& scene) {
    for (int batch = 0; batch < 201; ++batch) scene.range(fmt::format("batch {}", batch), 0, 10);
    scene.range("step#11", 0, 100);
    scene.range("step#12", 100, 200);
    scene.range("step", 200, 300);
    scene.range("layer1", 0, 40);
    scene.range("layer1", 100, 140);
    scene.range("layer2", 40, 90);
    scene.range("layer02", 40, 80);
    scene.add("layer2", {0, 30}, {.kind = Kind::range, .domain = scene.builder.string("lib")});
    scene.range("train", 0, 20, model::flag::unfinished);
    scene.add("a mark", {5, 5}, {.kind = Kind::mark});
  });
  EXPECT_THAT(counted_names(summary.ranges),
              ElementsAre("batch * x201", "step x3", "layer1 x2", "layer2 x1", "layer02 x1",
                          "layer2 x1", "train x1"));
  EXPECT_EQ(summary.ranges[5].domain, "lib");
  EXPECT_TRUE(summary.ranges[6].unfinished);
  EXPECT_EQ(summary.totals.ranges, 201 + 8);
}

TEST(Summary, LaunchesWithNoGpuRecordMakeItIncomplete) {
  const Summary summary = summary_of([](Scene& scene) {
    scene.kernel("of another process", 0, 10);
    scene.process = scene.builder.add_process({.pid = 200});
    for (int launch = 0; launch < 5; ++launch) scene.call("cudaLaunchKernel", launch, launch + 1);
    scene.upload(Memory::pinned, 20, 30, 4);
  });
  EXPECT_FALSE(summary.complete);
  ASSERT_EQ(summary.notices.size(), 1U);
  EXPECT_THAT(summary.notices[0].text, HasSubstr("5 launches, 0 GPU records"));
}

TEST(Summary, LaunchesThatStartNoKernelNeedNoRecord) {
  const Summary summary = summary_of([](Scene& scene) {
    scene.add("cudaLaunchKernel", {0, 1}, {.kind = Kind::call, .result = 9});
    scene.add("cudaLaunchKernel", {1, 2}, {.kind = Kind::call, .flags = model::flag::captured});
    scene.call("cudaLaunchHostFunc", 2, 3);
    scene.call("cudaGraphLaunch", 3, 4);
    scene.upload(Memory::pinned, 5, 6, 4);
  });
  EXPECT_TRUE(summary.complete);
}

TEST(Summary, EachLossIsToldOnceAndBeforeOtherNotices) {
  const Summary summary = summary_of([](Scene& scene) {
    scene.catalog.set_notice({"hint", "A hint."});
    scene.catalog.set_notice({"missing-gpu-records", "The recorder's own words.", true});
    scene.catalog.run.dropped = 7;
    scene.catalog.run.finished = false;
    scene.call("cudaLaunchKernel", 0, 1);
  });
  std::vector<std::string> ids;
  ids.reserve(summary.notices.size());
  for (const model::Notice& notice : summary.notices) ids.push_back(notice.id);
  EXPECT_THAT(ids, ElementsAre("missing-gpu-records", "dropped", "unfinished", "hint"));
  EXPECT_EQ(summary.dropped, 7);
}

TEST(Summary, RefusesTotalsThatWouldWrap) {
  const auto huge = [](Scene& scene) {
    for (int copy = 0; copy < 3; ++copy) scene.kernel("k", 0, Ns{1} << 62);
  };
  EXPECT_THROW(summary_of(huge), Error);
}

}  // namespace
}  // namespace kernscope::testing
