// Each slow form gets the findings that it was built to show, at a line of its own file.
#include "scenarios/scenario_test.hpp"

namespace kernscope::testing {
namespace {

class SampleFindings : public ScenarioTest {
 protected:
  Report sample(const std::string& name, const Words& arguments) const {
    return report_on(Words{built_file("samples/" + name)} + arguments);
  }

  void expect_shown(const std::string& name, const Words& arguments, const Words& ids) const {
    until_clean([&] {
      const Report report = sample(name, arguments);
      for (const std::string& id : ids)
        EXPECT_THAT(report.finding(id).where, HasSubstr(name + ".cu:"));
    });
  }

  void expect_cured(const std::string& name, const Words& arguments, const Words& ids) const {
    until_clean([&] {
      const Report report = sample(name, arguments);
      EXPECT_TRUE(report.complete);
      EXPECT_GT(report.phase("solve").host, 0);
      for (const std::string& id : ids) EXPECT_THAT(report.finding_ids(), Not(Contains(id)));
    });
  }
};

TEST_F(SampleFindings, MessagePassing) {
  const Words ids{"unsynchronized-timer", "inherited-wait", "degree-bucketing"};
  expect_shown("message_passing", {}, ids);
  expect_cured("message_passing", {"--form", "fused"}, ids + Words{"launch-bound"});
}

TEST_F(SampleFindings, Bfs) {
  expect_shown("bfs", {}, {"sync-in-loop", "launch-bound"});
  expect_cured("bfs", {"--form", "batched"}, {"sync-in-loop"});
  expect_cured("bfs", {"--graph", "rmat"}, {"launch-bound"});
}

TEST_F(SampleFindings, Stencil) {
  expect_shown("stencil", {}, {"launch-bound"});
  expect_shown("stencil", {"--form", "mistimed"}, {"unsynchronized-timer"});
  for (const char* form : {"fused", "graph"}) {
    expect_cured("stencil", {"--form", form}, {"launch-bound", "unsynchronized-timer"});
  }
}

TEST_F(SampleFindings, Crowd) {
  expect_shown("crowd", {}, {"serialized-threads"});
  expect_cured("crowd", {"--form", "streams"}, {"serialized-threads"});
  // In a crowd the queue hides the cost of allocating. So would a slow host, whose speed sets the
  // length of a simulated kernel, unless allocations are dear.
  environment.emplace_back("KERNSCOPE_SIM_LAUNCH_NS=100000");
  expect_shown("crowd", {"--threads", "1"}, {"alloc-in-loop"});
  expect_cured("crowd", {"--threads", "1", "--form", "streams"}, {"alloc-in-loop"});
}

TEST_F(SampleFindings, Sampling) {
  expect_shown("sampling", {"--form", "sharded"}, {"device-imbalance"});
  expect_cured("sampling", {"--form", "balanced"}, {"device-imbalance"});
}

TEST_F(SampleFindings, SamplingHasItsPhases) {
  const Report report = sample("sampling", {"--batch", "256"});
  EXPECT_EQ(report.phase("partition").calls, 1);
  EXPECT_GT(report.phase("transfer").gpu, 0);
  for (const std::string name : {"transfer", "sample", "train"}) {
    EXPECT_EQ(report.phase("solve/step/" + name).calls, 20);
  }
}

}  // namespace
}  // namespace kernscope::testing
