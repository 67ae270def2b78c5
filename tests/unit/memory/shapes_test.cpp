// Launch shapes, occupancy, outliers and the pointer to Nsight Compute.
#include <gmock/gmock.h>

#include <sstream>

#include "analysis/kernels/kernel_shapes.hpp"
#include "explain/machine.hpp"
#include "report/shape_text.hpp"
#include "reports.hpp"
#include "support/command_line.hpp"
#include "testing/command.hpp"

namespace kernscope::testing {
namespace {

using analysis::OutlierCause;
using analysis::Summary;
using ::testing::ElementsAre;
using ::testing::EndsWith;
using ::testing::HasSubstr;
using Counts = std::map<OutlierCause, std::int64_t>;

Counts outliers_of(const Summary& summary, std::string_view kernel) {
  Counts counts;
  for (const analysis::Outliers& row : summary.kernel_shapes->outliers) {
    if (summary.kernels[row.kernel].short_name == kernel) counts[row.cause] = row.timing.count;
  }
  return counts;
}

TEST(Occupancy, FollowsFromTheLimitsOfTheDevice) {
  const auto of = [](int major, int minor, int threads, int registers, int shared) {
    const auto found = analysis::occupancy_of({{1, 1, 1}, {threads, 1, 1}, registers, shared},
                                              {.compute_major = major, .compute_minor = minor});
    if (!found) return std::string("unknown");
    return std::to_string(found->warps) + '/' + std::to_string(found->max_warps) +
           (found->limits.empty() ? "" : ' ' + found->limits.front());
  };
  EXPECT_EQ(of(8, 0, 256, 32, 0), "64/64");
  EXPECT_EQ(of(8, 0, 256, 128, 0), "16/64 registers");  // 65,536 / (128 x 32) warps.
  EXPECT_EQ(of(8, 6, 32, 16, 0), "16/48 block size");   // 16 blocks of a warp.
  EXPECT_EQ(of(8, 6, 1024, 16, 0), "32/48 block size");
  EXPECT_EQ(of(9, 0, 128, 32, 100 << 10), "8/64 shared memory");  // 228 kB hold two of 101.
  EXPECT_EQ(of(9, 0, 128, 32, 227 << 10), "4/64 shared memory");
  EXPECT_EQ(of(7, 0, 128, 32, 96 << 10), "4/64 shared memory");
  EXPECT_EQ(of(0, 0, 128, 32, 0), "unknown");
  EXPECT_EQ(of(8, 0, 128, 0, 0), "unknown");
}

TEST(Shapes, StayFewHoweverManyGridsThereAre) {
  const Summary summary = summary_of([](Machine& gpu) {
    for (int blocks = 1; blocks < 1 << 12; ++blocks) gpu.launch(us, "expand", blocks);
    for (const int blocks : {5, 6, 6}) gpu.launch(us, "count", blocks);
  });
  const std::vector<analysis::ShapeTimes>& rows = summary.kernel_shapes->shapes;
  ASSERT_EQ(rows.size(), 12U + 2);
  EXPECT_EQ(rows[0].least_blocks, 2048);
  EXPECT_EQ(rows[0].shape.blocks(), 4095);
  EXPECT_EQ(rows[0].timing.total, 2048 * us);
  EXPECT_EQ(rows[12].least_blocks, 6);
  EXPECT_EQ(rows[12].timing.count, 2);
}

TEST(Outliers, GetTheirCauses) {
  const Summary summary = summary_of([](Machine& gpu) {
    const auto alone = [&](Ns duration, std::int64_t blocks) {
      gpu.launch(duration, "relax", blocks);
      gpu.sync();
    };
    repeat(30, [&] { alone(10 * us, 100); });
    alone(25 * us, 100);
    repeat(2, [&] { alone(900 * us, 10'000); });
    alone(900 * us, 200);  // Twice the blocks do not explain that.
    for (const Ns rival : {800 * us, 700 * us, 600 * us, 100 * us}) {
      gpu.stream = 8;
      gpu.launch(rival, "rival");
      gpu.stream = 7;
      alone(900 * us, 100);
    }
    gpu.scene.add("GPU page faults", {gpu.now + 50 * us, gpu.now + 60 * us},
                  {.kind = model::Kind::paging});
    alone(900 * us, 100);
  });
  EXPECT_EQ(outliers_of(summary, "relax"), (Counts{{OutlierCause::migration, 1},
                                                   {OutlierCause::larger_grid, 2},
                                                   {OutlierCause::other_stream, 3},
                                                   {OutlierCause::unknown, 2}}));
}

std::string command_for(const std::string& program) {
  const Summary summary = analysis::summarize(recording_of([&](Scene& scene) {
    scene.catalog.run.command = program;
    Ns now = 0;
    const auto run = [&](std::string_view name, Ns duration) {
      scene.kernel(name, now + 1, now + 1 + duration);
      now += duration + 1;
    };
    repeat(3, [&] { run("void graph::relax<int>(int*)", us), run("relax_all(int)", us); });
    repeat(9, [&] { run("void graph::relax<float>(float*)", us); });
    repeat(4, [&] { run("void graph::relax<float>(float*)", 5 * ms); });
  }));
  return summary.kernel_shapes->dominant.value_or(analysis::TypicalLaunch{}).command;
}

TEST(DominantKernel, SkipsNamesakesAndShortLaunches) {
  EXPECT_EQ(command_for("./app 'a b'"),
            "ncu --set full --kernel-name relax --launch-skip 13 --launch-count 1 ./app 'a b'");
  for (const char* unfit : {"", "a; b", "a $(b)", "a 'b", "a, b", "--set", "a '\n'", "a "}) {
    EXPECT_THAT(command_for(unfit), EndsWith(" 1 PROGRAM")) << unfit;
  }
}

TEST(DominantKernel, MustBeHalfOfTheRunIfItsLaunchesAreShort) {
  const auto is_pointed_at = [](Ns duration, Ns period) {
    const Summary summary = analysis::summarize(recording_of([&](Scene& scene) {
      for (Ns start = 0; start < 200 * period; start += period) {
        scene.kernel("relax(int*)", start, start + duration);
      }
    }));
    return summary.kernel_shapes->dominant.has_value();
  };
  EXPECT_FALSE(is_pointed_at(10 * us, 30 * us));
  EXPECT_TRUE(is_pointed_at(10 * us, 15 * us));
  EXPECT_TRUE(is_pointed_at(ms, 3 * ms));
  EXPECT_FALSE(is_pointed_at(ms, 5 * ms));
}

TEST(DominantKernel, ItsCommandSurvivesBeingWrapped) {
  const std::string command = shareable_command_line(
      {"printf", "<%s>", "a long word with spaces", "it's", "$HOME", "", "*"});
  std::string script;
  for (const std::string& line : report::command_lines(command, 20)) script += "   " + line + '\n';
  EXPECT_EQ(run({{"sh", "-c", script}}).out, "<a long word with spaces><it's><$HOME><><*>");
}

// The figures are from the traces' own tables.
TEST(RealShapes, AnIndexingKernelDominates) {
  SKIP_WITHOUT_SHARED_DATA();
  const Summary summary = analysis::summarize(real_trace("nsys/gnn-hgt-fb15k-rtx3090.sqlite"));
  const analysis::Finding pointer = finding(summary, "dominant-kernel");
  EXPECT_THAT(pointer.evidence,
              EndsWith("is 96% of kernel time. It runs 620,232 blocks of 128 threads, with 32 "
                       "registers and no shared memory: theoretical occupancy 100%."));
  // Five smaller launches come first, and then the warm-up.
  EXPECT_THAT(pointer.advice,
              EndsWith("\nncu --set full --kernel-name index_elementwise_kernel --launch-skip 6 "
                       "--launch-count 1 python examples/HGT/HGT.py fb15k 64 64"));
  EXPECT_EQ(summary.kernel_shapes->shapes.at(0).timing.count, 32);
  // Three calls of cudaMalloc return 2: two in a row in DGL-bmm, and one in baseline.
  EXPECT_THAT(finding(summary, "out-of-memory").evidence, EndsWith("2 allocations failed in all."));
}

TEST(RealShapes, MigrationsSlowATinyKernel) {
  SKIP_WITHOUT_SHARED_DATA();
  const model::Recording recording = real_trace("nsys/matching-rtx3090.sqlite");
  const Summary summary = analysis::summarize(recording);
  EXPECT_GE(outliers_of(summary, "reset_d_changed")[OutlierCause::migration], 14);
  for (const analysis::Outliers& row : summary.kernel_shapes->outliers) {
    if (summary.kernels[row.kernel].short_name != "reset_d_changed") continue;
    EXPECT_EQ(row.cause == OutlierCause::migration, row.timing.max > 50 * us);
  }
  EXPECT_THAT(report_of(recording), HasSubstr("during page migrations."));
}

TEST(RealShapes, LargerGridsExplainOnlyWhatTheyCan) {
  SKIP_WITHOUT_SHARED_DATA();
  const Summary summary = analysis::summarize(real_trace("kineto/pyg-gnn-infer-a100.json.gz"));
  EXPECT_THAT(finding_ids(summary), ElementsAre("host-bound"));
  EXPECT_EQ(outliers_of(summary, "unrolled_elementwise_kernel<MulFunctor>"),
            (Counts{{OutlierCause::larger_grid, 5}}));
  // It strides over its input with a grid of fixed size.
  EXPECT_EQ(outliers_of(summary, "indexSelectLargeIndex<2>"), (Counts{{OutlierCause::unknown, 4}}));
}

TEST(Shapes, TheirTableFitsATerminal) {
  SKIP_WITHOUT_SHARED_DATA();
  std::istringstream text(report_of(real_trace("nsys/gnn-hgt-fb15k-rtx3090.sqlite"),
                                    {.shapes = true, .screen = {.is_terminal = true}}));
  EXPECT_THAT(text.str(), ::testing::HasSubstr("81.9 kB   8%  shared memory"));
  for (std::string line; std::getline(text, line);) EXPECT_LE(line.size(), 80U) << line;
}

}  // namespace
}  // namespace kernscope::testing
