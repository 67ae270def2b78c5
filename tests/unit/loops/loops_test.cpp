#include <gtest/gtest.h>

#include <numeric>

#include "import/import.hpp"
#include "program.hpp"
#include "testing/files.hpp"

namespace kernscope::testing {
namespace {

using analysis::Loop;
using Names = std::vector<std::string>;

std::vector<Loop> loops_in(const std::string& text) {
  return Program().run(text).loops();
}

std::string outline_of(const std::string& text) {
  return outline(loops_in(text));
}

/// What comes before the first loop, a typical iteration, and what comes after.
std::string parts_of(const std::string& text) {
  const Loop loop = loops_in(text).at(0);
  return text.substr(0, loop.first_correlation - 1) + " " +
         std::accumulate(loop.operations.begin(), loop.operations.end(), std::string()) + " " +
         text.substr(loop.last_correlation);
}

TEST(Loops, CountsIterations) {
  EXPECT_EQ(outline_of(times(5000, "abc")), "5000");
  EXPECT_EQ(outline_of(times(5000, "k")), "5000");
  EXPECT_EQ(outline_of(times(500, "k!")), "500");
  EXPECT_EQ(outline_of(times(2500, "kkkk!!")), "2500");
  EXPECT_EQ(outline_of("k!" + times(2500, "kkkk!!")), "2500");
  EXPECT_EQ(outline_of(times(300, "abacbc")), "300");
  EXPECT_EQ(outline_of(times(2, "abcdefghij")), "2");
  EXPECT_EQ(outline_of(times(40, "a~b") + times(40, "ab~")), "80");
}

TEST(Loops, FindsNoneInSetUp) {
  EXPECT_EQ(outline_of(""), "");
  EXPECT_EQ(outline_of("^^^^k!"), "");
  EXPECT_EQ(outline_of("^a^a_bcd!!"), "");
  Program weights;
  for (; weights.size < 200; ++weights.size) weights.run("^");
  EXPECT_EQ(outline(weights.loops()), "");
  EXPECT_EQ(outline_of(times(200, "^")), "200");
}

TEST(Loops, Nest) {
  EXPECT_EQ(outline_of(times(100, times(10, "k") + "!")), "100[1000]");
  EXPECT_EQ(outline_of(times(100, "^" + times(40, "k") + "!")), "100[4000]");
  EXPECT_EQ(outline_of(times(3, "s" + times(20, "^" + times(12, "ab") + "cd") + "t!")),
            "3[60[720]]");
  EXPECT_EQ(outline_of(times(5, times(100, "abc") + times(20, "ad"))), "5[500 100]");
  EXPECT_EQ(outline_of(times(3, times(30'000, "abc") + "!")), "3[90000]");
}

TEST(Loops, FollowEachOther) {
  EXPECT_EQ(outline_of(times(30, "ab") + times(20, "cde") + "^" + times(50, "f")), "30 20 50");
  EXPECT_EQ(outline_of(times(100, "a!") + times(70, "b!")), "100 70");
  EXPECT_EQ(outline_of(times(10, "abc") + "uvwxyz" + times(90, "abc")), "10 90");
}

TEST(Loops, LeaveOutWhatOnlySharesNames) {
  EXPECT_EQ(parts_of("kkk" + times(100, "kkkk!!")), "kkk kkkk!! ");
  EXPECT_EQ(parts_of("k" + times(100, times(10, "k") + "!") + "k"), "k kkkkkkkkkk! k");
  EXPECT_EQ(parts_of("k!" + times(100, times(10, "k") + "!")), "k! kkkkkkkkkk! ");
  EXPECT_EQ(parts_of("^^" + times(100, "^kkk!") + "!"), "^^ ^kkk! !");
  EXPECT_EQ(parts_of("^s!" + times(500, "k!") + "!"), "^s! k! !");
  EXPECT_EQ(parts_of("^a!" + times(50, "_b!_c!") + "!"), "^a! _b!_c! !");
  EXPECT_EQ(parts_of("b^a_" + times(50, "abc") + "ab"), "b^a_ abc ab");
}

TEST(Loops, TakeALoggingStepAsPartOfTheBody) {
  std::string text;
  for (int step = 0; step < 1000; ++step) text += step % 10 == 0 ? "abc!" : "abc";
  EXPECT_EQ(outline_of(text), "1000");
  EXPECT_EQ(parts_of(text), " abc ");
}

TEST(Loops, TakeVariantsOfAKernelAsOneLoop) {
  const std::vector<Loop> loops =
      loops_in(times(40, "asd") + times(25, "ald") + times(70, "asd") + times(5, "ald"));
  ASSERT_EQ(outline(loops), "140");
  EXPECT_EQ(loops[0].kernels, (Names{"a", "s", "d", "l"}));
}

TEST(Loops, TakeInButDoNotCountAnIterationThatTheCaptureCut) {
  const std::string body = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
  const std::vector<Loop> loops = loops_in(body.substr(12) + times(4, body));
  ASSERT_EQ(outline(loops), "4");
  EXPECT_EQ(loops[0].first_correlation, 1);
  EXPECT_EQ(loops[0].last_correlation, 40 + 4 * 52);
}

TEST(Loops, AreMeasured) {
  const std::vector<Loop> loops = loops_in("^^" + times(20, "^" + times(8, "ab") + "!") + "z");
  ASSERT_EQ(outline(loops), "20[160]");
  const auto span = [](model::Ns operations) {
    return (operations - 1) * Program::pace + Program::length;
  };
  const Loop &outer = loops[0], &inner = loops[1];
  EXPECT_EQ(outer.runs, 1);
  EXPECT_EQ(outer.start, 2 * Program::pace);
  EXPECT_EQ(outer.total, span(360));
  EXPECT_EQ(outer.end, outer.start + outer.total);
  EXPECT_EQ(outer.typical_iteration, 18 * Program::pace);
  EXPECT_EQ(outer.first_correlation, 3);
  EXPECT_EQ(outer.last_correlation, 362);
  EXPECT_EQ(outer.kernels, (Names{"a", "b"}));
  EXPECT_FALSE(outer.grids_vary);
  EXPECT_EQ(inner.runs, 20);
  EXPECT_EQ(inner.total, 20 * span(16));
  EXPECT_EQ(inner.typical_iteration, 2 * Program::pace);
  EXPECT_EQ(inner.operations, (Names{"a", "b"}));
  EXPECT_EQ(inner.first_correlation, 4);
  EXPECT_EQ(inner.last_correlation, 361);
}

TEST(Loops, TellWhichLoopChangesTheGrid) {
  Program program;
  for (int epoch = 0; epoch < 5; ++epoch) {
    for (program.size = 1; program.size <= 30; ++program.size) program.run("ab");
    program.run("cd!");
  }
  const std::vector<Loop> loops = program.loops();
  ASSERT_EQ(outline(loops), "5[150]");
  EXPECT_FALSE(loops[0].grids_vary);
  EXPECT_TRUE(loops[1].grids_vary);
}

TEST(Loops, OfOneProcessDoNotOverlap) {
  Program program;
  program.duration = 100 * Program::pace;
  const std::vector<Loop> loops = program.run(times(30, "ab") + times(30, "cd")).loops();
  ASSERT_EQ(outline(loops), "30 30");
  EXPECT_EQ(loops[0].end, loops[1].start);
  EXPECT_EQ(loops[0].total, 60 * Program::pace);
}

TEST(Loops, OfTwoProcessesStayApart) {
  Program program;
  for (int turn = 0; turn < 40; ++turn) {
    program.stream = turn % 2 == 0 ? Program::streams : 0;
    program.run("^" + times(9, "k") + "!");
  }
  const std::vector<Loop> loops = program.loops();
  ASSERT_EQ(outline(loops), "20[180] 20[180]");
  EXPECT_EQ(loops.front().process, 1);
  EXPECT_EQ(loops.back().process, 0);
}

TEST(Loops, AreBoundedInNumberAndTheLongestStay) {
  Program program;
  for (int loop = 0; loop < 120; ++loop) {
    const auto name = static_cast<char>(130 + loop);
    program.run(times(10 + loop, {name}));
  }
  const std::vector<Loop> loops = program.loops();
  ASSERT_EQ(loops.size(), 64);
  EXPECT_EQ(loops.front().iterations, 130 - 64);
}

/// The outermost loops of a real trace.
std::vector<Loop> outermost_in(const std::string& trace) {
  std::vector<Loop> loops =
      analysis::summarize(import::open_any(shared_file("traces/" + trace))).loops;
  std::erase_if(loops, [](const Loop& loop) { return loop.parent != model::unknown; });
  return loops;
}

// The counts are those of the traces' own step markers, kernel counts and models.
TEST(RealTraces, HaveTheirKnownLoops) {
  SKIP_WITHOUT_SHARED_DATA();
  const std::pair<const char*, const char*> known[] = {
      {"kineto/resnet50-2021-v100.json.gz", "6"},
      {"kineto/ddp-ns-v100.json.gz", "5"},
      {"kineto/cuda-graphs-nccl-a100.json.gz", "5"},
      {"kineto/nccl-rank0.json.gz", "2"},
      {"kineto/nccl-rank1.json.gz", "2"},
      {"kineto/bert-h100.json.gz", "4"},
      {"kineto/qwen-h100.json.gz", "34"},  // 24 layers, and 10 of the step before.
      {"kineto/pyg-gnn-infer-a100.json.gz", "8"},
      {"kineto/rocm-mi250.json.gz", ""},
      {"nsys/bfs-livejournal-rtx4090.sqlite", "15"},
      {"nsys/old-schema-rtx3090.sqlite", "10"},
      {"nsys/saxpy-mpi-a100.sqlite", "5"},
      {"nsys/managed-memory-a4500.sqlite", ""},
      {"nvprof/managed-memory-gtx1080.nvprof", "64"}};
  for (const auto& [trace, iterations] : known) {
    EXPECT_EQ(outline(outermost_in(trace)), iterations) << trace;
  }
  EXPECT_EQ(outermost_in("nsys/bfs-optix-livejournal-rtx4090.sqlite").back().iterations, 15);
}

TEST(RealTraces, ADeepSearchIsOneLoop) {
  SKIP_WITHOUT_SHARED_DATA();
  const std::vector<Loop> loops = outermost_in("nsys/bfs-road-usa-rtx4090.sqlite.gz");
  ASSERT_EQ(outline(loops), "6262");
  EXPECT_NEAR(static_cast<double>(loops[0].total), 383'500'000, 50'000);
  EXPECT_NEAR(static_cast<double>(loops[0].typical_iteration), 58'000, 500);
  EXPECT_EQ(loops[0].operations.size(), 6);
  EXPECT_EQ(loops[0].operations[0], "memset");
  EXPECT_TRUE(loops[0].grids_vary);
}

}  // namespace
}  // namespace kernscope::testing
