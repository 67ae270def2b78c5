// Notes, iterations, stages, and the findings of graph workloads.

#include <gmock/gmock.h>

#include <random>

#include "analysis/iterations.hpp"
#include "machine.hpp"
#include "support/error.hpp"

namespace kernscope::testing {
namespace {

using analysis::Bound;
using analysis::Stage;
using analysis::StageTable;
using analysis::Summary;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::FieldsAre;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::ThrowsMessage;

TEST(Notes, BelongToTheInnermostRangeOfTheirThreadOrToTheRun) {
  const Summary summary = summary_of([](Machine& gpu) {
    gpu.note("edges", 7);
    gpu.host(us);
    gpu.note("edges", 5);
    gpu.note("edges", 9, "another domain");
    gpu.host(us);
    gpu.range("solve", [&] {
      for (const double bytes : {1e6, 3e6}) {
        gpu.range("relax", [&] {
          gpu.note("bytes", bytes);
          gpu.note("bytes", NAN);
          gpu.launch(996 * us);
        });
      }
      gpu.note("residual2", -0.25);
      gpu.thread = 102;
      gpu.note("elsewhere", 1);
      gpu.thread = 101;
      gpu.sync();
    });
  });
  EXPECT_THAT(summary.notes, ElementsAre(FieldsAre("edges", 2, 12, 5, 7, 5),
                                         FieldsAre("elsewhere", 1, 1, 1, 1, 1)));
  const analysis::Phase &solve = summary.phases.at(0), &relax = summary.phases.at(1);
  ASSERT_THAT(solve.notes, ElementsAre(FieldsAre("residual2", 1, -0.25, -0.25, -0.25, -0.25)));
  ASSERT_THAT(relax.notes, ElementsAre(FieldsAre("bytes", 2, 4e6, 1e6, 3e6, 3e6)));
  // The ranges last 8 us on the host, but 2 ms if synchronized.
  EXPECT_DOUBLE_EQ(per_second(relax.notes[0], relax).value_or(0), 2e9);
  EXPECT_FALSE(per_second(solve.notes[0], solve));
}

// Level 700 is large, and the host stalls after level 900.
void traverse(Machine& gpu) {
  for (int level = 1; level <= 1000; ++level) {
    gpu.range("level", [&] {
      gpu.note("frontier", level == 700 ? 5000 : 3);
      gpu.launch(level == 700 ? 500 * us : 5 * us, "expand", level == 700 ? 20 : 1);
      gpu.read();
      gpu.host(level == 900 ? 5 * ms : 10 * us);
    });
  }
}

TEST(Iterations, AreTheSameWhetherFoundOrAnnotated) {
  const Summary summary = summary_of(traverse, {.keeps_iterations = true});
  for (const auto& series : {summary.loops.at(0).series, summary.phases.at(0).series}) {
    ASSERT_EQ(series->kept(), 1000);
    const analysis::Iteration small = (*series)[0], large = (*series)[699];
    EXPECT_EQ(small.time, (4 + 5 + 2 + 10) * us);
    EXPECT_EQ(small.idle, (4 + 10) * us);
    EXPECT_THAT(small.load, FieldsAre(2, 5 * us, 2 * us, 3 * us, 1));
    EXPECT_EQ(small.bound(), Bound::latency);
    EXPECT_EQ(large.bound(), Bound::work);
    EXPECT_EQ((*series)[899].bound(), Bound::host);
    EXPECT_THAT(series->sums().count_by_bound, ElementsAre(1, 998, 1));
    EXPECT_THAT(series->sums().block_peak, FieldsAre(700, 20, 999 + 20));
    EXPECT_EQ(series->sums().kernel_time, (999 * 5 + 500) * us);
  }
  EXPECT_THAT(summary.phases[0].series->sums().frontier_peak, FieldsAre(700, 5000, 999 * 3 + 5000));
  EXPECT_EQ(summary.loops[0].series->sums().time_by_bound.total(), summary.loops[0].total);
}

TEST(Iterations, AreOnlySummedUnlessAskedFor) {
  const Summary summary = summary_of(traverse);
  EXPECT_EQ(summary.loops.at(0).series->kept(), 0);
  EXPECT_EQ(summary.loops[0].series->sums().count, 1000);
}

TEST(Stages, KnowTheLibrariesAndGuessAtNothing) {
  const std::pair<const char*, Stage> cases[] = {
      {"void dgl::aten::impl::(anonymous namespace)::_CSRRowWiseSampleUniformKernel<long, 8>(long)",
       Stage::sample},
      {"void dgl::aten::cuda::SDDMMCooKernel<long, float>(float*)", Stage::gather},
      {"void dgl::aten::cuda::SpMMCooKernel<long, float>(float*)", Stage::aggregate},
      {"void cusparse::csrmm_alg2_kernel<int>(int)", Stage::aggregate},
      {"void segment_csr_broadcast_kernel<float, 0>(float*)", Stage::aggregate},
      {"void cugraph::detail::extract_transform_v_frontier_e_hypersparse_or_low_degree<int>()",
       Stage::traverse},
      {"void cub::CUB_200700_NS::DeviceScanKernel<int>(int)", Stage::sort},
      {"void at::native::_scatter_gather_elementwise_kernel<64, 4, "
       "at::native::_cuda_scatter_gather_internal_kernel<false, float>>(int)",
       Stage::gather},
      {"void at::native::_scatter_gather_elementwise_kernel<64, 4, "
       "at::native::_cuda_scatter_gather_internal_kernel<(bool)1, float>>(int)",
       Stage::aggregate},
      {"ampere_sgemm_128x64_tn", Stage::dense},
      {"ncclDevKernel_AllGather_RING_LL(ncclDevComm*)", Stage::communication},
      {"void at::native::multi_tensor_apply_kernel<Meta<4>, FusedAdamMathFunctor<float>>(int)",
       Stage::optimizer},
      {"void fbgemm_gpu::permute_2D_data_kernel<int>(int)", Stage::other},
      {"void update<GatherPolicy>(ScatterArguments)", Stage::other},
      {"void app::kernel<app::GatherRows>(int, app::GatherRows)", Stage::gather},
      {"void for_each<ScatterSums>(int)", Stage::aggregate},
      {"", Stage::other}};
  const StageTable table;
  for (const auto& [name, stage] : cases) EXPECT_EQ(table.of_kernel(name), stage) << name;
}

TEST(Stages, TakeAUsersRowsFirstHoweverTheyWereSaved) {
  for (const char* text :
       {"# Mine\ntraverse  Expand*Level  # BFS\nother gemm",
        "\xef\xbb\xbfStage,Pattern\r\n\"Traverse\",\"expand*level\",\r\n,,\r\nother;gemm\r\n",
        "traverse\tExpand*Level\rother\tgemm\r"}) {
    StageTable table;
    table.extend(text, "mine.txt");
    EXPECT_EQ(table.of_kernel("ExpandOneLevel(int*)"), Stage::traverse) << text;
    EXPECT_EQ(table.of_kernel("LevelExpand(int*)"), Stage::other);
    EXPECT_EQ(table.of_kernel("volta_sgemm"), Stage::other);
    EXPECT_EQ(table.of_kernel("gemv2T_kernel"), Stage::dense);
  }
}

TEST(Stages, RefuseABrokenFileWithItsLine) {
  const std::pair<std::string_view, const char*> cases[] = {
      {"dense a\r\n\r\nwalk b", "mine.txt, line 3: 'walk' is not one of the stages: sample,"},
      {"dense", "line 1: a row is a stage and one pattern"},
      {"dense k<int, 4>", "line 1: a row is a stage and one pattern"},
      {"dense k\xc2\xa0", "line 1: a pattern is plain ASCII"},
      {{"d\0e\0", 4}, "not UTF-8"},
      {"# nothing", "no rows"}};
  for (const auto& one : cases) {
    EXPECT_THAT([&] { StageTable().extend(one.first, "mine.txt"); },
                ThrowsMessage<Error>(HasSubstr(one.second)));
  }
}

TEST(Stages, ShareOutTheRunAndEachTimer) {
  const Summary summary = summary_of([](Machine& gpu) {
    gpu.launch(7 * ms, "mystery");
    gpu.clock(1);
    gpu.launch(5 * ms, "gather_rows");
    gpu.launch(3 * ms, "scatter_add");
    gpu.read();
    gpu.clock(2);
  });
  std::map<std::string, Ns> totals;
  for (const analysis::StageTimes& stage : summary.stages) totals[stage.name] = stage.timing.total;
  EXPECT_EQ(
      totals,
      (std::map<std::string, Ns>{
          {"other", 7 * ms}, {"gather", 5 * ms}, {"aggregate", 3 * ms}, {"transfer", 2 * us}}));
  const analysis::Stages& inside = summary.timers.at(0).times.stages;
  EXPECT_EQ(inside[Stage::gather], 5 * ms);
  EXPECT_EQ(inside[Stage::aggregate], 3 * ms);
  EXPECT_EQ(inside.total(), 8 * ms + 2 * us);
}

struct Passes {
  std::vector<const char*> kernels;
  int passes = 10, buckets = 50;
  bool reads = false, syncs = false;

  void operator()(Machine& gpu) const {
    repeat(passes, [&] {
      for (int bucket = 1; bucket <= buckets; ++bucket) {
        for (const char* kernel : kernels) gpu.launch(2 * us, kernel, 1 + 100 / bucket);
        if (reads) gpu.read();
        if (syncs) gpu.sync();
      }
    });
    gpu.sync();
  }
};

TEST(DegreeBucketing, CountsTheBucketsAndLeads) {
  for (const Passes& program :
       {Passes{{"gather", "sum", "scatter"}}, Passes{{"gather", "sum", "scatter"}, 1, 170},
        Passes{{"a", "b", "c"}}}) {
    const Summary summary = summary_of(program);
    ASSERT_THAT(finding_ids(summary), ElementsAre("degree-bucketing", "launch-bound"));
    EXPECT_THAT(summary.findings[0].evidence,
                HasSubstr(fmt::format("each of {} buckets", program.buckets)));
    EXPECT_THAT(summary.findings[0].overlaps, ElementsAre("launch-bound"));
    const Ns launches_saved = Ns{3} * program.passes * (program.buckets - 1);
    expect_near(summary.findings[0].saving, launches_saved * Machine::call_cost, 20 * us);
  }
}

TEST(DegreeBucketing, CannotBeatItsLongestBucket) {
  const Summary summary = summary_of([](Machine& gpu) {
    for (int bucket = 1; bucket <= 100; ++bucket)
      gpu.launch(bucket == 90 ? 50 * ms : 100 * us, "gather", 1 + bucket / 25);
    gpu.sync();
  });
  expect_near(finding(summary, "degree-bucketing").saving, 99 * (100 * us), 100 * us);
}

TEST(DegreeBucketing, IsNotLevelsLayersOrAnOptimizer) {
  const char *multiply = "at::native::vectorized_elementwise_kernel<Mul>",
             *add = "at::native::vectorized_elementwise_kernel<Add>";
  for (const Passes& program : {Passes{.kernels = {"gather", "scatter"}, .reads = true},
                                Passes{.kernels = {"gather", "scatter"}, .syncs = true},
                                Passes{{"gather", "scatter"}, 100, 5}, Passes{{multiply, add}},
                                Passes{{"pivot", "eliminate"}, 1, 200}}) {
    const std::vector<std::string> ids = finding_ids(summary_of(program));
    EXPECT_THAT(ids, Not(Contains("degree-bucketing")));
    EXPECT_THAT(ids, Contains("launch-bound"));
  }
}

enum class Meeting { syncs, collective, takes_turns };

Summary two_devices(Ns first, Ns second, Meeting meeting) {
  return summary_of([=](Machine& gpu) {
    repeat(20, [&] {
      for (gpu.device = 0; gpu.device < 2; ++gpu.device) {
        const Ns share = gpu.device == 0 ? first : second;
        gpu.launch(share);
        if (meeting == Meeting::collective) gpu.launch(first - share + ms, "ncclKernel_AllReduce");
        if (meeting == Meeting::takes_turns) gpu.sync();
      }
      for (gpu.device = 0; gpu.device < 2; ++gpu.device) gpu.sync();
    });
  });
}

TEST(DeviceImbalance, SavesTheBusiestOnesExcessOverTheMean) {
  for (const Meeting meeting : {Meeting::syncs, Meeting::collective}) {
    const Summary summary = two_devices(4 * ms, 2 * ms, meeting);
    EXPECT_DOUBLE_EQ(imbalance(summary.devices).value_or(0), 4.0 / 3 - 1);
    const analysis::Finding found = finding(summary, "device-imbalance");
    EXPECT_THAT(found.evidence, HasSubstr("GPU 0 computes for 80.0 ms and GPU 3 for only 40.0 ms"));
    expect_near(found.saving, 20 * ms, 200 * us);
  }
}

TEST(DeviceImbalance, IsSilentWhereEqualSharesWouldNotHelp) {
  for (const Summary& summary :
       {two_devices(3 * ms, 3 * ms, Meeting::syncs), two_devices(4 * ms, 2 * us, Meeting::syncs),
        two_devices(4 * ms, 2 * ms, Meeting::takes_turns)}) {
    EXPECT_THAT(finding_ids(summary), Not(Contains("device-imbalance")));
  }
}

TEST(Overlap, IsWhatCountingEachNanosecondGives) {
  std::mt19937 random(5);
  std::array<std::array<bool, 3>, 3000> runs{};  // Compute, transfer and communication.
  const Summary summary = analysis::summarize(recording_of([&](Scene& scene) {
    for (scene.stream = 1; scene.stream <= 90; ++scene.stream) {
      const auto start = static_cast<Ns>(random() % 2900),
                 end = start + static_cast<Ns>(random() % 100);
      const int kind = scene.stream % 3;
      if (kind == 1) scene.upload(model::Memory::pinned, start, end, 8);
      if (kind != 1) scene.kernel(kind == 0 ? "work" : "ncclKernel", start, end);
      for (Ns time = start; time < end; ++time) runs[time][kind] = true;
    }
  }));
  const auto both = [&](int a, int b) {
    return std::ranges::count_if(runs, [=](const auto& now) { return now[a] && now[b]; });
  };
  const analysis::DeviceUse& use = summary.devices.at(0);
  EXPECT_EQ(use.compute, both(0, 0));
  EXPECT_EQ(use.transfer, both(1, 1));
  EXPECT_EQ(use.communication, both(2, 2));
  EXPECT_EQ(use.hidden_transfer, both(0, 1));
  EXPECT_EQ(use.hidden_communication, both(0, 2));
}

}  // namespace
}  // namespace kernscope::testing
