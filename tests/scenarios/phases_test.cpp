// Which range owns which work, and what happens when records are missing.

#include "scenario_test.hpp"

namespace kernscope::testing {
namespace {

class PhaseScenarios : public ScenarioTest {
 protected:
  PhaseScenarios() { simulate("hollow-copies"); }

  static void expect_only_own_kernels(const Report& report) {
    EXPECT_THAT(report.phase("fwd").gpu, within(10, 5 * ms));
    EXPECT_THAT(report.phase("bwd").gpu, within(10, 10 * ms));
  }

  /// What the replay predicts for these phases is what they take once the syncs are really there.
  void expect_agreement(const std::string& name, const std::string& depth, const Words& paths) {
    until_clean([&] {
      const Report plain = scenario(name), synced = scenario(name, "", {"--sync-phases", depth});
      for (const std::string& path : paths) {
        const Phase predicted = plain.phase(path), real = synced.phase(path);
        EXPECT_GT(real.host, predicted.gpu) << path;
        EXPECT_THAT(predicted.synchronized, within(10, real.host, real.calls * 100 * us)) << path;
      }
    });
  }
};

TEST_F(PhaseScenarios, TheLossOnlyWaitsForTheModel) {
  until_clean([&] {
    const Report report = scenario("training");
    const Phase model = report.phase("step/model"), loss = report.phase("step/loss");
    EXPECT_EQ(model.calls, 20);
    EXPECT_THAT(model.host, steps_of(20, 0));
    EXPECT_THAT(model.synchronized, within(10, 20 * 4 * ms));
    EXPECT_THAT(loss.host, within(10, 20 * 4500 * us));
    EXPECT_THAT(loss.inherited_wait, within(10, 20 * 4 * ms));
    EXPECT_THAT(loss.synchronized, steps_of(20, 500 * us));
    EXPECT_THAT(report.finding_ids(), IsEmpty());
  });
}

TEST_F(PhaseScenarios, Backward) {
  expect_only_own_kernels(scenario("backward"));
}

TEST_F(PhaseScenarios, Prefetcher) {
  until_clean([&] {
    const Report report = scenario("prefetcher");
    EXPECT_GT(report.copies, 20);
    expect_only_own_kernels(report);
    // A few uploads would hide within the tolerance, so the kernels' own sum is the measure.
    EXPECT_EQ(report.phase("fwd").gpu + report.phase("bwd").gpu,
              number("SELECT sum(duration_ns) FROM kernels WHERE duration_ns > 50000"));
  });
}

TEST_F(PhaseScenarios, RealSyncsAgreeAtEachDepth) {
  expect_agreement("training", "1", {"step"});
  expect_agreement("training", "2", {"step/model", "step/loss"});
}

TEST_F(PhaseScenarios, RealSyncsAgreeWithAWorker) {
  expect_agreement("backward", "1", {"fwd", "bwd"});
  expect_agreement("prefetcher", "1", {"fwd", "bwd"});
}

TEST_F(PhaseScenarios, NoRecords) {
  SKIP_ON_REAL_GPU();
  EXPECT_TRUE(scenario("five-launches").complete);
  simulate("no-kernel-records");
  const Report report = scenario("five-launches");
  EXPECT_FALSE(report.complete);
  EXPECT_THAT(report.finding_ids(), ElementsAre("incomplete"));
  EXPECT_THAT(report.finding("incomplete").evidence, HasSubstr("5 launches, 0 GPU records"));
}

}  // namespace
}  // namespace kernscope::testing
