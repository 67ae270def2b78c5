// Each sample checks itself against a serial reference. These also hold it to known answers.
#include <gmock/gmock.h>

#include "testing/command.hpp"
#include "testing/files.hpp"

namespace kernscope::testing {
namespace {

using ::testing::HasSubstr;
using Words = std::vector<std::string>;

Outcome run_sample(Words words, const std::string& simulator = "devices=2") {
  words[0] = built_file("samples/" + words[0]);
  return run({words, {"LD_LIBRARY_PATH=" + built_file("sim"), "KERNSCOPE_SIM=" + simulator}});
}

// On the simulated GPU and on the CPU.
void expect_answer(Words words, const std::string& answer) {
  for (int pass = 0; pass < 2; ++pass, words.emplace_back("--cpu")) {
    SCOPED_TRACE(::testing::PrintToString(words));
    const Outcome outcome = run_sample(words);
    EXPECT_EQ(outcome.exit_code, 0) << outcome.err;
    EXPECT_THAT(outcome.out, HasSubstr("the serial reference agrees\n"));
    EXPECT_THAT(outcome.out, HasSubstr(answer));
  }
}

void expect_of_both_accesses(const std::string& sample, const std::string& file,
                             const std::string& answer) {
  expect_answer({sample, file}, answer);
  expect_answer({sample, "--racy", file}, answer);
}

// A lattice of w by h has w(h-1) + h(w-1) edges, and w + h - 1 levels from a corner.
TEST(Samples, BfsCrossesALattice) {
  for (const char* form : {"per-level", "batched"}) {
    expect_answer({"bfs", "--form", form, "--scale", "9"}, "vertices: 512\nedges: 976\n");
    expect_answer({"bfs", "--form", form}, "reached: 16384\nlevels: 255\n");
    expect_answer({"bfs", "--form", form, "--scale", "1"}, "reached: 2\nlevels: 2\n");
    expect_answer({"bfs", "--form", form, "--graph", "rmat", "--scale", "10"}, "vertices: 1024\n");
  }
}

TEST(Samples, TwoCyclesABridgeAndALoneVertex) {
  const TemporaryFolder folder;
  const std::string file = folder.write(
      "g.gr",
      "p sp 7 8\na 1 2 1\na 2 3 -2\na 3 1 4\na 3 4 8\na 4 5 16\na 5 6 32\na 6 4 64\na 7 7 1\n");
  expect_of_both_accesses("cc", file, "components: 2\n");
  expect_of_both_accesses("scc", file, "components: 3\n");
  expect_of_both_accesses("mst", file, "tree edges: 5\nweight: 55\n");
  expect_of_both_accesses("mis", file, "members: 3\n");
}

TEST(Samples, ACliqueNeedsMoreColoursThanAWordHasBits) {
  std::string edges;
  for (int from = 0; from < 70; ++from) {
    for (int to = 0; to < from; ++to)
      edges += std::to_string(from) + " " + std::to_string(to) + "\n";
  }
  const TemporaryFolder folder;
  const std::string file = folder.write("clique.txt", edges);
  expect_of_both_accesses("gc", file, "colours: 70\n");
  expect_of_both_accesses("mis", file, "members: 1\n");
  expect_of_both_accesses("scc", file, "components: 70\n");
}

TEST(Samples, AGraphWithNoEdges) {
  const TemporaryFolder folder;
  const std::string file = folder.write("g.gr", "p sp 3 0\n");
  for (const char* name : {"bfs", "cc", "crowd", "gc", "message_passing", "mis", "mst", "scc"}) {
    expect_answer({name, file}, "vertices: 3\nedges: 0\n");
  }
  EXPECT_EQ(run_sample({"sampling", file}).err, "sampling: the graph has no edge to sample\n");
}

TEST(Samples, TheFiveAlgorithmsOnGeneratedGraphs) {
  for (const char* name : {"cc", "gc", "mis", "mst", "scc"}) {
    expect_answer({name}, "vertices: 4096\n");
    expect_answer({name, "--racy", "--graph", "grid", "--scale", "8"}, "edges: 480\n");
  }
  // Its one-way streets lead everywhere, as the outer ones form a ring.
  expect_answer({"scc", "--graph", "grid", "--scale", "8"}, "components: 1\n");
}

// SciPy gives these figures.
TEST(Samples, PublicGraphs) {
  SKIP_WITHOUT_SHARED_DATA();
  expect_of_both_accesses("cc", shared_file("graphs/netscience.mtx"), "components: 396\n");
  expect_of_both_accesses("scc", shared_file("graphs/wiki-vote.txt"), "components: 5816\n");
  expect_of_both_accesses("mst", shared_file("graphs/rome99.gr"), "weight: 1186386\n");
}

TEST(Samples, EveryOtherForm) {
  for (const char* form : {"bucketed", "fused"}) {
    expect_answer({"message_passing", "--form", form}, "vertices: 256\n");
  }
  for (const char* form : {"csr", "compressed", "sharded", "balanced"}) {
    expect_answer({"sampling", "--form", form, "--batch", "100"}, "last loss: ");
  }
  for (const char* form : {"launches", "fused", "graph", "mistimed", "sizes"}) {
    expect_answer({"stencil", "--form", form, "--width", "37"}, "agrees");
  }
  for (const char* form : {"shared", "streams"}) {
    expect_answer({"crowd", "--form", form, "--threads", "5"}, "vertices: 4096\n");
  }
}

TEST(Samples, SamplingUsesTheGpusThatArePresent) {
  for (const char* form : {"sharded", "balanced"}) {
    const Words words{"sampling", "--form", form, "--scale", "1", "--batch", "9"};
    EXPECT_THAT(run_sample(words, "devices=1").out, HasSubstr("by shard: 9\n"));
    EXPECT_THAT(run_sample(words, "devices=5").out,
                ::testing::ContainsRegex("by shard:( [0-9]){5}\n.*agrees"));
  }
}

TEST(Samples, CompressedListsAreSmallerAndGiveTheSameLoss) {
  const auto figure = [](const char* form, const std::string& label) {
    const std::string out = run_sample({"sampling", "--form", form, "--batch", "64"}).out;
    return std::stol(out.substr(out.find(label) + label.size()));
  };
  EXPECT_LT(figure("compressed", "graph bytes: "), figure("csr", "graph bytes: ") * 2 / 3);
  EXPECT_EQ(figure("compressed", "last loss: "), figure("csr", "last loss: "));
}

TEST(Samples, BadArgumentsAreExplained) {
  const TemporaryFolder folder;
  const std::string file = folder.write("g.txt", "1 2\n3\n");
  const std::pair<Words, std::string> cases[] = {
      {{"bfs", "--scale", "25"}, "not in range"},
      {{"bfs", "--scale", "2", "--source", "4"}, "--source must be below"},
      {{"cc", file}, "cc: " + file + ":2: expected two vertex ids\n"},
      {{"cc", file, "--scale", "3"}, "excludes"},
      {{"cc", folder.file("missing")}, "does not exist"},
      {{"cc", "--nonsense"}, "--nonsense"},
      {{"cc", folder.path()}, "Is a directory"},
      {{"graph", "--save", file}, "already exists"}};
  for (const auto& [words, message] : cases) {
    const Outcome outcome = run_sample(words);
    EXPECT_GT(outcome.exit_code, 0);
    EXPECT_THAT(outcome.err, HasSubstr(message));
    EXPECT_THAT(outcome.err, ::testing::MatchesRegex(words[0] + ": [^\n]*\n"));
  }
}

}  // namespace
}  // namespace kernscope::testing
