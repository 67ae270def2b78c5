// The causes of gaps and the savings of findings, exactly.

#include <gmock/gmock.h>

#include "machine.hpp"

namespace kernscope::testing {
namespace {

using analysis::Cause;
using analysis::Summary;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

TEST(Gaps, FollowWhatTheLaunchingThreadDid) {
  const Summary summary = summary_of([](Machine& m) {
    m.launch(10 * us);
    m.call("cudaDeviceSynchronize", m.now + 13 * us, false);
    m.range("prepare", [&] { m.host(20 * us), m.next_site = m.site(8), m.allocate(50 * us); });
    m.call("cudaEventCreate", m.now + 7 * us, false);
    m.scene.add("profiler buffer request", {m.now + us, m.now + 2 * us},
                {.kind = model::Kind::overhead});
    m.launch(10 * us);
    m.scene.kernel("unlaunched", m.now + 19 * us, m.now + 20 * us);
  });
  // Host, sync, alloc, api, launch, queued, startup, profiler, unknown.
  EXPECT_THAT(summary.gaps.times,
              ElementsAre(20 * us, 3 * us, 50 * us, 7 * us, 3 * us, 0, 0, us, 9 * us));
  EXPECT_EQ(summary.phases.at(0).gaps.total(), 70 * us);
  EXPECT_EQ(summary.gap_sites.at(0).site, "app.cu:8");
}

TEST(Gaps, StayExactThroughAVeryLongRunOfCalls) {
  const Summary summary = summary_of([](Machine& m) {
    m.launch(0);
    repeat(30000, [&] { m.host(2 * us), m.call("cudaEventCreate", m.now + us, false); });
    m.launch(0);
  });
  EXPECT_THAT(summary.gaps.times, ElementsAre(60 * ms, 0, 0, 30 * ms, 4 * us, 0, 0, 0, 0));
}

TEST(Gaps, LeaveOutTimeBetweenCaptureWindows) {
  const Summary summary = summary_of([](Machine& m) {
    m.launch(0), m.host(100 * ms), m.launch(0);
    m.scene.catalog.windows = {{ms, ms + 10 * us}, {m.now - 5 * us, m.now}};
  });
  EXPECT_EQ(summary.gaps[Cause::host], 7 * us);
  EXPECT_THAT(finding_ids(summary), IsEmpty());
}

TEST(Gaps, AFirstSlowFreeIsSetUpAndNoAllocationProblem) {
  const Summary summary =
      summary_of([](Machine& m) { m.launch(0), m.free(6000 * ms), m.launch(ms); });
  EXPECT_EQ(summary.gaps[Cause::startup], 6000 * ms);
  EXPECT_EQ(summary.gaps[Cause::alloc], 0);
}

TEST(Parts, AccountForTheWholeRun) {
  const Summary summary = summary_of([](Machine& m) {
    m.copy(model::Direction::host_to_device, 1 << 20, 96 * us);
    repeat(50, [&] { m.launch(94 * us), m.read(); });
    m.scene.catalog.run.end = m.now + 3 * ms;
  });
  using Kind = analysis::RunPart::Kind;
  std::vector<std::pair<Kind, Ns>> parts;
  for (const analysis::RunPart& part : summary.parts) parts.emplace_back(part.kind, part.wall);
  EXPECT_THAT(parts,
              ElementsAre(std::pair(Kind::before_cuda, ms), std::pair(Kind::set_up, 104 * us),
                          std::pair(Kind::loop, 4996 * us), std::pair(Kind::tear_down, 3 * ms)));
  EXPECT_EQ(summary.parts.at(2).kernel_time, 50 * 94 * us);
}

TEST(Kernels, KnowTheirLaunchTimeAndQueueDelay) {
  const Summary summary = summary_of([](Machine& m) { repeat(3, [&] { m.launch(104 * us); }); });
  EXPECT_EQ(summary.kernels.at(0).launch_time, 12 * us);
  EXPECT_EQ(summary.kernels.at(0).queue_delay, (0 + 100 + 200) * us);
}

TEST(Findings, AWaitCostsTheIdleTimeAndNotTheTimeBlocked) {
  const Summary summary = summary_of([](Machine& m) {
    repeat(100, [&] {
      repeat(10, [&] { m.launch(165 * us); });
      m.next_site = m.site(31), m.read(), m.host(165 * us);
    });
  });
  ASSERT_THAT(finding_ids(summary), ElementsAre("sync-in-loop"));
  EXPECT_EQ(summary.findings[0].saving, 99 * (165 + 4) * us);
  EXPECT_EQ(summary.findings[0].where, "app.cu:31");
  EXPECT_THAT(summary.findings[0].evidence, HasSubstr("Each of 100 iterations has 1 cudaMemcpy"));
}

TEST(Findings, AWatchdogThreadHidesNoSaving) {
  const Summary summary = summary_of([](Machine& m) {
    repeat(100, [&] { m.launch(1000 * us), m.read(), m.host(194 * us); });
    const Ns end = m.now - ms;
    for (m.thread = 102, m.now = ms + us; m.now < end; m.host(2 * ms)) {
      m.call("cudaEventCreate", m.now + us, false);
    }
  });
  EXPECT_EQ(finding(summary, "sync-in-loop").saving, 99 * (194 + 4) * us);
}

TEST(Findings, DroppedWaitsLetStreamsOverlapAsFarAsTheyFit) {
  const auto saving = [](int streams, std::int64_t blocks) {
    const Summary summary = summary_of([&](Machine& m) {
      for (int step = 0; step < 24; ++step) {
        m.stream = 10 + step % streams, m.launch(10 * ms, "work", blocks), m.sync_stream();
      }
    });
    return finding(summary, "sync-in-loop").saving;
  };
  expect_near(saving(3, 1), 240 * ms * 2 / 3, ms);
  // 108 multiprocessors hold 864 blocks, so four of these run at once.
  expect_near(saving(8, 216), 240 * ms * 3 / 4, ms);
  EXPECT_EQ(saving(3, 10'000), 0);
}

TEST(Findings, TinyKernelsAreLaunchBound) {
  const Summary summary = summary_of([](Machine& m) {
    repeat(1000, [&] { m.launch(us, "a"), m.launch(us, "b"), m.launch(us, "c"); });
  });
  ASSERT_THAT(finding_ids(summary), ElementsAre("launch-bound"));
  EXPECT_EQ(summary.findings[0].saving, 2999 * 3 * us);
  EXPECT_THAT(summary.findings[0].evidence, HasSubstr("a > b > c"));
}

TEST(Findings, FusingDoesNotRemoveTheHostsWorkOnAResult) {
  const Summary summary = summary_of([](Machine& m) {
    repeat(30, [&] { m.launch(us, "a"), m.launch(us, "b"), m.read(), m.host(100 * us); });
  });
  // At most the three calls of each iteration, which take 14 us.
  EXPECT_THAT(finding(summary, "launch-bound").saving,
              ::testing::AllOf(::testing::Gt(30 * 12 * us), ::testing::Le(30 * 14 * us)));
}

TEST(Findings, AQueueThatIsNeverEmptyGivesNone) {
  for (const Ns kernel : {5 * us, 190 * us}) {
    const Summary summary =
        summary_of([&](Machine& m) { repeat(2000, [&] { m.launch(kernel); }), m.sync(); });
    EXPECT_THAT(finding_ids(summary), IsEmpty());
    EXPECT_EQ(summary.critical_path[analysis::PathPart::kernels], 2000 * kernel);
  }
}

TEST(Findings, ASlowLoaderComesFirstAndIsNamed) {
  const Summary summary = summary_of([](Machine& m) {
    repeat(20, [&] {
      m.range("load", [&] { m.host(10 * ms); });
      repeat(40, [&] { m.launch(5 * us); }), m.read();
    });
  });
  ASSERT_THAT(finding_ids(summary), ElementsAre("host-bound"));
  EXPECT_EQ(summary.findings[0].saving, 19 * 10 * ms);
  EXPECT_EQ(summary.findings[0].where, "load");
}

TEST(Findings, TwoThatCloseTheSameGapsSaySo) {
  const Summary summary = summary_of(
      [](Machine& m) { repeat(20, [&] { m.host(2 * ms), m.launch(4 * ms), m.read(); }); });
  EXPECT_THAT(finding(summary, "host-bound").overlaps, ElementsAre("sync-in-loop"));
}

TEST(Findings, AllocatingInALoopIsPricedButAGrowingPoolIsNoFault) {
  const auto run = [](bool frees) {
    return summary_of([&](Machine& m) {
      repeat(100, [&] {
        m.allocate(40 * us), m.launch(50 * us), m.read();
        if (frees) m.free(30 * us);
      });
    });
  };
  EXPECT_EQ(finding(run(true), "alloc-in-loop").saving, 99 * 70 * us);
  EXPECT_EQ(finding(run(false), "alloc-in-loop").id, "");
}

TEST(Findings, CopiesArePricedPinnedAndOverlapped) {
  const Summary summary = summary_of([](Machine& m) {
    repeat(10, [&] { m.copy(model::Direction::host_to_device, 10'000'000, 2 * ms), m.launch(ms); });
  });
  EXPECT_EQ(finding(summary, "pageable-copy").saving, 10 * ms);
  // Only the copies are left, back to back.
  expect_near(finding(summary, "transfer-bound").saving, 10 * ms, 50 * us);
  EXPECT_THAT(finding(summary, "transfer-bound").overlaps, ::testing::Contains("pageable-copy"));
}

TEST(Findings, ThreadsOnOneStreamGainOnlyIfTheirKernelsAreNarrow) {
  const auto run = [](std::int64_t blocks) {
    return summary_of([&](Machine& m) {
      for (int round = 0; round < 50; ++round) {
        for (m.thread = 1; m.thread <= 4; ++m.thread) {
          m.now = ms + round * 10 * us + m.thread;
          m.launch(100 * us, "work", blocks);
        }
      }
    });
  };
  // A thread's 5 ms instead of all 20, less the first round, in which the sharing is not yet seen.
  expect_near(finding(run(1), "serialized-threads").saving, 15 * ms, 400 * us);
  EXPECT_EQ(finding(run(10000), "serialized-threads").id, "");
}

TEST(Findings, ThreadsGainNothingFromTheWideKernelsBeforeTheyMeet) {
  const Summary summary = summary_of([](Machine& m) {
    for (int round = 0; round < 4; ++round) {
      for (m.thread = 1; m.thread <= 2; ++m.thread) {
        m.now = ms + round * 10 * us + m.thread;
        m.launch(20 * ms, "work", 10'000);
      }
    }
  });
  EXPECT_EQ(finding(summary, "serialized-threads").id, "");
}

TEST(Findings, ANarrowKernelThatMattersIsPointedOut) {
  const Summary summary =
      summary_of([](Machine& m) { m.launch(10 * ms, "scan", 4), m.launch(ms); });
  EXPECT_THAT(finding(summary, "small-grid").evidence,
              HasSubstr("at most 4 blocks, and the GPU has 108"));
}

TEST(Findings, ANarrowKernelThatCommunicatesIsNoFault) {
  for (const char* name : {"ncclDevKernel_SendRecv", "nvshmemi_barrier_kernel"}) {
    const Summary summary = summary_of([&](Machine& m) { m.launch(10 * ms, name, 4); });
    EXPECT_THAT(finding_ids(summary), IsEmpty()) << name;
  }
}

// A replay begins at its first edit, and must know of all that is queued by then.
TEST(Findings, AnEditLateInALongRunFindsTheQueueAsItWas) {
  const Summary summary = summary_of([](Machine& m) {
    repeat(5000, [&] { m.launch(2 * us); });
    m.launch(3 * ms);
    m.host(10 * ms);
    m.launch(ms);
  });
  // Without the host's 10 ms, the last kernel still waits for the one before it.
  expect_near(finding(summary, "host-bound").saving, 7 * ms, 10 * us);
}

TEST(Findings, MigrationsWithinAKernelArePriced) {
  const Summary summary = summary_of([](Machine& m) {
    m.launch(10 * ms);
    m.scene.stream = 0;
    for (Ns start = m.now; start < m.now + 8 * ms; start += 500 * us) {
      m.scene.add("", {start + 400 * us, start + 500 * us, 0, 750'000},
                  {.kind = model::Kind::copy, .direction = model::Direction::migration_to_device});
    }
  });
  // 12 MB would be prefetched in 1 ms.
  EXPECT_EQ(finding(summary, "page-faults").saving, 7 * ms);
}

TEST(Distortion, IsTheCalibratedCostOfTheCalls) {
  const auto run = [](Ns kernel) {
    return summary_of([&](Machine& m) {
             m.scene.catalog.processes[0].call_cost = 500;
             repeat(4000, [&] { m.launch(kernel); });
           })
        .distortion;
  };
  EXPECT_EQ(run(us).added, 2 * ms);
  EXPECT_TRUE(run(us).matters);
  EXPECT_FALSE(run(100 * us).matters);
}

}  // namespace
}  // namespace kernscope::testing
