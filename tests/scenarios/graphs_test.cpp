// The findings that graph workloads get, and what their fixes save.

#include "scenario_test.hpp"

namespace kernscope::testing {
namespace {

using ::testing::AnyOf;

class GraphScenarios : public ScenarioTest {};

TEST_F(GraphScenarios, Buckets) {
  until_clean([&] {
    const Report slow = scenario("buckets");
    EXPECT_THAT(slow.finding_ids(), ElementsAre("degree-bucketing", "launch-bound"));
    const Finding finding = slow.finding("degree-bucketing");
    EXPECT_THAT(finding.evidence, HasSubstr("each of 200 buckets"));
    EXPECT_THAT(finding.where,
                AnyOf(line_of("bucket-gather"), line_of("bucket-sum"), line_of("bucket-scatter")));
    expect_saving("degree-bucketing", slow, scenario("buckets", "fixed"));
  });
}

TEST_F(GraphScenarios, Peers) {
  if (run(plain({program("scenario"), "peers"})).out.starts_with("needs two GPUs")) {
    GTEST_SKIP() << "needs two GPUs";
  }
  until_clean([&] {
    const Report slow = scenario("peers"), fixed = scenario("peers", "fixed");
    EXPECT_THAT(slow.finding_ids(), ElementsAre("device-imbalance"));
    EXPECT_EQ(slow.finding("device-imbalance").where, line_of("peers"));
    EXPECT_GE(slow.copies, 50);
    expect_saving("device-imbalance", slow, fixed);
    EXPECT_THAT(fixed.finding_ids(), IsEmpty());
  });
}

}  // namespace
}  // namespace kernscope::testing
