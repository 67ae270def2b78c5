#include "common/graph.hpp"

#include <numeric>
#include <random>

namespace samples {
namespace {

struct Edge {
  int from = 0, to = 0;
};

Graph from_edges(int vertices, const std::vector<Edge>& edges) {
  Graph graph{std::vector<int>(vertices + 1), std::vector<int>(2 * edges.size())};
  for (const auto [from, to] : edges) {
    ++graph.offsets[from];
    ++graph.offsets[to];
  }
  // Each offset starts at the end of its row, and moves to the start as the row is filled.
  std::partial_sum(graph.offsets.begin(), graph.offsets.end(), graph.offsets.begin());
  for (const auto [from, to] : edges) {
    graph.neighbours[--graph.offsets[from]] = to;
    graph.neighbours[--graph.offsets[to]] = from;
  }
  return graph;
}

}  // namespace

Graph grid_graph(int scale) {
  const int vertices = 1 << scale, width = 1 << (scale / 2);
  std::vector<Edge> edges;
  for (int v = 0; v < vertices; ++v) {
    if ((v + 1) % width != 0) edges.push_back({v, v + 1});
    if (v + width < vertices) edges.push_back({v, v + width});
  }
  return from_edges(vertices, edges);
}

Graph rmat_graph(int scale, std::uint32_t seed) {
  // The engine's numbers are the same everywhere, which those of a std:: distribution are not.
  std::mt19937 random(seed);
  std::vector<Edge> edges(std::size_t{16} << scale);
  for (auto& [from, to] : edges) {
    for (int bit = 0; bit < scale; ++bit) {
      // Picks a quadrant of the adjacency matrix, with chances of 57, 19, 19 and 5 percent.
      const auto percent = random() % 100;
      from = 2 * from + (percent >= 76);
      to = 2 * to + ((percent >= 57 && percent < 76) || percent >= 95);
    }
  }
  return from_edges(1 << scale, edges);
}

}  // namespace samples
