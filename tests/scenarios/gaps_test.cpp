// Why the GPU was idle, and what the fix saves.

#include "scenario_test.hpp"

namespace kernscope::testing {
namespace {

using ::testing::AnyOf;
using ::testing::UnorderedElementsAre;

class GapScenarios : public ScenarioTest {
 protected:
  GapScenarios() { simulate("hollow-copies"); }

  /// The finding is the only one, at the marked line. The fixed form saves that, and is silent.
  void expect_cure(const std::string& name, const std::string& id, const Words& options = {}) {
    until_clean([&] {
      const Report slow = scenario(name, "", options), fixed = scenario(name, "fixed", options);
      EXPECT_THAT(slow.finding_ids(), ElementsAre(id));
      EXPECT_EQ(slow.finding(id).where, line_of(name));
      expect_saving(id, slow, fixed);
      EXPECT_THAT(fixed.finding_ids(), IsEmpty());
    });
  }
};

TEST_F(GapScenarios, TinyKernels) {
  until_clean([&] {
    const Report slow = scenario("tiny-kernels"), fixed = scenario("tiny-kernels", "fixed");
    EXPECT_THAT(slow.finding_ids(), ElementsAre("launch-bound"));
    const Finding finding = slow.finding("launch-bound");
    EXPECT_THAT(finding.evidence, HasSubstr("spin_gather > spin_sum > spin_scatter"));
    EXPECT_THAT(finding.where,
                AnyOf(line_of("tiny-gather"), line_of("tiny-sum"), line_of("tiny-scatter")));
    expect_saving("launch-bound", slow, fixed);
    EXPECT_THAT(fixed.finding_ids(), IsEmpty());
  });
  until_clean([&] { EXPECT_THAT(scenario("tiny-kernels", "graph").finding_ids(), IsEmpty()); });
}

TEST_F(GapScenarios, FullQueue) {
  until_clean([&] {
    const Report report = scenario("full-queue");
    EXPECT_THAT(report.busy, within(10, 5000 * 190 * us));
    EXPECT_LT(report.idle, report.busy / 20);
    EXPECT_GT(report.launch_calls, report.busy / 2);
    EXPECT_THAT(report.finding_ids(), IsEmpty());
  });
}

TEST_F(GapScenarios, HiddenCheck) {
  expect_cure("hidden-check", "sync-in-loop");
  until_clean([&] {
    // The host's own time, and not the ten times as much that it spent blocked.
    EXPECT_THAT(scenario("hidden-check").finding("sync-in-loop").saving, steps_of(100, 165 * us));
  });
}

TEST_F(GapScenarios, SlowLoader) {
  until_clean([&] {
    const Report slow = scenario("slow-loader");
    ASSERT_THAT(slow.findings, Not(IsEmpty()));
    EXPECT_EQ(slow.findings[0].id, "host-bound");
    EXPECT_EQ(slow.findings[0].where, "before " + line_of("slow-loader"));
    EXPECT_THAT(slow.findings[0].advice, HasSubstr("Faster kernels cannot help"));
    expect_saving("host-bound", slow, scenario("slow-loader", "cached"));
  });
}

TEST_F(GapScenarios, SerialLoader) {
  until_clean([&] {
    const Report slow = scenario("serial-loader"), fixed = scenario("serial-loader", "fixed");
    EXPECT_EQ(slow.finding("host-bound").where, "before " + line_of("serial-loader"));
    expect_saving("host-bound", slow, fixed);
    EXPECT_THAT(fixed.finding_ids(), IsEmpty());
  });
}

TEST_F(GapScenarios, Scratch) {
  until_clean([&] {
    const Report slow = scenario("scratch");
    EXPECT_THAT(slow.finding_ids(), UnorderedElementsAre("alloc-in-loop", "sync-in-loop"));
    EXPECT_THAT(slow.finding("alloc-in-loop").where,
                AnyOf(line_of("scratch-malloc"), line_of("scratch-free")));
    EXPECT_EQ(slow.finding("sync-in-loop").where, line_of("scratch-read"));
    expect_saving("alloc-in-loop", slow, scenario("scratch", "reuse"));
  });
  // A slow host needs longer than the kernel's 20 us for a step's two calls.
  until_clean(
      [&] { EXPECT_THAT(scenario("scratch", "fixed").finding_ids(), Each(Eq("launch-bound"))); });
  // The advice names two fixes. They differ by a call a step, whose cost is the host's to decide.
  until_clean([&] {
    const Report slow = scenario("scratch"), unblocked = scenario("scratch", "unblocked");
    const Ns predicted = slow.finding("sync-in-loop").saving;
    EXPECT_GE(predicted, (slow.took - unblocked.took) * 8 / 10);
    EXPECT_LE(predicted, (slow.took - scenario("scratch", "unread").took) * 12 / 10);
    EXPECT_THAT(unblocked.finding_ids(), Not(Contains("sync-in-loop")));
  });
}

// Its fixed form is not silent: with the GPU out of the way, the host's cores set the pace.
TEST_F(GapScenarios, Crowd) {
  until_clean([&] {
    const Report slow = scenario("crowd");
    const Finding finding = slow.finding("serialized-threads");
    EXPECT_THAT(finding.evidence, HasSubstr("50 threads queue on one stream"));
    EXPECT_EQ(finding.where, line_of("worker"));
    EXPECT_THAT(scenario("crowd", "fixed").finding_ids(), Not(Contains("serialized-threads")));
  });
}

TEST_F(GapScenarios, AFewThreadsOnOneStream) {
  until_clean([&] {
    expect_saving("serialized-threads", scenario("one-stream"), scenario("one-stream", "fixed"));
  });
}

TEST_F(GapScenarios, AContextForEachThread) {
  until_clean([&] {
    const Report slow = scenario("contexts"), fixed = scenario("contexts", "fixed");
    const Finding finding = slow.finding("serialized-threads");
    EXPECT_THAT(finding.evidence, HasSubstr("4 threads take turns"));
    EXPECT_EQ(finding.where, line_of("worker"));
    expect_saving("serialized-threads", slow, fixed);
    EXPECT_THAT(fixed.finding_ids(), IsEmpty());
  });
}

TEST_F(GapScenarios, DeepBfs) {
  for (const char* host_time : {"20", "100"}) {
    EXPECT_THAT(scenario("deep-bfs", host_time).outer_loops, ElementsAre(2500));
  }
}

TEST_F(GapScenarios, Healthy) {
  until_clean([&] {
    const Report report = scenario("healthy");
    EXPECT_THAT(report.busy, within(10, 50 * 5 * ms));
    EXPECT_THAT(report.finding_ids(), IsEmpty());
  });
}

TEST_F(GapScenarios, BigUploads) {
  expect_cure("big-uploads", "transfer-bound");
}

TEST_F(GapScenarios, Pageable) {
  expect_cure("pageable", "pageable-copy");
}

TEST_F(GapScenarios, Managed) {
  expect_cure("managed", "page-faults", {"--managed-memory"});
}

TEST_F(GapScenarios, FewBlocks) {
  until_clean([&] {
    const Report slow = scenario("few-blocks");
    EXPECT_THAT(slow.finding_ids(), ElementsAre("small-grid"));
    EXPECT_EQ(slow.finding("small-grid").where, line_of("few-blocks"));
    EXPECT_THAT(slow.finding("small-grid").evidence, HasSubstr("at most 4 blocks"));
    EXPECT_THAT(scenario("few-blocks", "fixed").finding_ids(), IsEmpty());
  });
}

}  // namespace
}  // namespace kernscope::testing
