// Shows what the samples make of a graph file, and saves generated graphs.
#include <algorithm>
#include <cstdio>

#include "common/graph_file.hpp"
#include "common/sample.hpp"

namespace samples {
namespace {

void run(const Options& options) {
  const EdgeList list = load_edges(options);
  const Graph graph = load_graph(list);
  int largest = 0;
  for (int v = 0; v < graph.vertices(); ++v) largest = std::max(largest, graph.degree(v));
  double weight = 0;
  for (const Edge& edge : list.edges) weight += edge.weight;
  std::printf("largest degree: %d\nentries: %zu\ntheir weight: %.9g\n", largest, list.edges.size(),
              weight);
  if (!options.save.empty()) write_matrix_market(list, options.save);
}

}  // namespace

Sample this_sample() {
  return {.name = "graph", .purpose = "Describes or saves a graph", .run = run, .is_tool = true};
}

}  // namespace samples
