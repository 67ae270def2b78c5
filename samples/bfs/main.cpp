// Generates a graph, searches it from vertex 0, and checks the answer against a serial search.
#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstdio>
#include <nvtx3/nvtx3.hpp>
#include <queue>

#include "bfs/bfs.hpp"

namespace samples {
namespace {

struct Options {
  std::string graph = "grid";
  int scale = 14;
  std::uint32_t seed = 1;
  bool cpu = false;
};

Graph generate(const Options& options) {
  const nvtx3::scoped_range range("generate");
  return options.graph == "grid" ? grid_graph(options.scale)
                                 : rmat_graph(options.scale, options.seed);
}

std::vector<int> serial_bfs(const Graph& graph, int source) {
  const nvtx3::scoped_range range("verify");
  std::vector<int> levels(graph.vertices(), unreached);
  levels[source] = 0;
  for (std::queue<int> queue({source}); !queue.empty(); queue.pop()) {
    const int vertex = queue.front();
    for (int edge = graph.offsets[vertex]; edge < graph.offsets[vertex + 1]; ++edge) {
      const int neighbour = graph.neighbours[edge];
      if (levels[neighbour] != unreached) continue;
      levels[neighbour] = levels[vertex] + 1;
      queue.push(neighbour);
    }
  }
  return levels;
}

void run(const Options& options) {
  if (!options.cpu) {
    const nvtx3::scoped_range range("start CUDA");
    start_gpu();
  }
  const Graph graph = generate(options);
  const std::vector<int> levels = frontier_bfs(options.cpu ? Device::cpu : Device::gpu, graph, 0);
  if (levels != serial_bfs(graph, 0)) throw std::runtime_error("a serial search disagrees");

  std::printf("%s of %d vertices and %d edges: reached %td in %d levels, as a serial search does\n",
              options.graph.c_str(), graph.vertices(), graph.edges(),
              graph.vertices() - std::count(levels.begin(), levels.end(), unreached),
              *std::max_element(levels.begin(), levels.end()) + 1);
}

}  // namespace
}  // namespace samples

int main(int argc, char** argv) try {
  samples::Options options;
  CLI::App app("Breadth-first search with one kernel and one read-back a level");
  app.option_defaults()->always_capture_default();
  app.add_option("--graph", options.graph, "The kind of graph")
      ->check(CLI::IsMember({"grid", "rmat"}));
  app.add_option("--scale", options.scale, "The graph has 2^SCALE vertices")
      ->check(CLI::Range(1, 24));
  app.add_option("--seed", options.seed, "Picks the edges of an rmat graph");
  app.add_flag("--cpu", options.cpu, "Run the kernels as loops on the CPU");
  CLI11_PARSE(app, argc, argv);
  samples::run(options);
} catch (const std::exception& error) {
  std::fprintf(stderr, "bfs: %s\n", error.what());
  return 1;
}
