#include "common/graph.hpp"

#include <algorithm>
#include <numeric>
#include <random>

namespace samples {
namespace {

// A counting sort. `each_arc` visits every arc, and each row gets its own in the opposite order.
template <class EachArc>
Graph rows_of(int vertices, EachArc each_arc) {
  Graph graph{std::vector<int>(vertices + 1)};
  each_arc([&](int from, int /*to*/) { ++graph.offsets[from]; });
  // Each offset starts at the end of its row, and moves to the start as the row is filled.
  std::partial_sum(graph.offsets.begin(), graph.offsets.end(), graph.offsets.begin());
  graph.neighbours.resize(graph.offsets.back());
  each_arc([&](int from, int to) { graph.neighbours[--graph.offsets[from]] = to; });
  return graph;
}

void drop_repeats(Graph& graph) {
  const auto all = graph.neighbours.begin();
  int kept = 0;
  for (int vertex = 0; vertex < graph.vertices(); ++vertex) {
    const auto first = all + graph.offsets[vertex], last = all + graph.offsets[vertex + 1];
    graph.offsets[vertex] = kept;
    std::for_each(first, std::unique(first, last), [&](int next) { all[kept++] = next; });
  }
  graph.offsets.back() = kept;
  graph.neighbours.resize(kept);
}

// The engine's numbers are the same everywhere, which those of a std:: distribution are not.
float random_weight(std::mt19937& random) {
  return static_cast<float>(1 + random() % 1000);
}

}  // namespace

std::vector<int> Graph::arc_sources() const {
  std::vector<int> sources;
  sources.reserve(arcs());
  for (int vertex = 0; vertex < vertices(); ++vertex) {
    sources.insert(sources.end(), degree(vertex), vertex);
  }
  return sources;
}

Graph graph_of(const EdgeList& list, Direction direction) {
  const Graph reversed = rows_of(list.vertices, [&](auto visit) {
    for (const Edge& edge : list.edges) {
      if (edge.from == edge.to) continue;
      if (list.symmetric || direction != Direction::backwards) visit(edge.to, edge.from);
      if (list.symmetric || direction != Direction::forwards) visit(edge.from, edge.to);
    }
  });
  // Turning it round sorts every row.
  Graph graph = rows_of(list.vertices, [&](auto visit) {
    for (int to = list.vertices - 1; to >= 0; --to) {
      for (const int from : reversed.row(to)) visit(from, to);
    }
  });
  drop_repeats(graph);
  return graph;
}

EdgeList grid_edges(int scale, std::uint32_t seed) {
  std::mt19937 random(seed);
  EdgeList list{1 << scale};
  const auto add = [&](int from, int to, bool reversed) {
    if (reversed) std::swap(from, to);
    list.edges.push_back({from, to, random_weight(random)});
  };
  const int width = 1 << (scale / 2);
  for (int v = 0; v < list.vertices; ++v) {
    if ((v + 1) % width != 0) add(v, v + 1, v / width % 2 == 1);
    if (v + width < list.vertices) add(v, v + width, v % width % 2 == 0);
  }
  return list;
}

EdgeList rmat_edges(int scale, std::uint32_t seed) {
  std::mt19937 random(seed);
  EdgeList list{1 << scale, std::vector<Edge>(std::size_t{16} << scale)};
  for (auto& [from, to, weight] : list.edges) {
    for (int bit = 0; bit < scale; ++bit) {
      // Picks a quadrant of the adjacency matrix, with chances of 57, 19, 19 and 5 percent.
      const auto percent = random() % 100;
      from = 2 * from + (percent >= 76);
      to = 2 * to + ((percent >= 57 && percent < 76) || percent >= 95);
    }
    weight = random_weight(random);
  }
  return list;
}

}  // namespace samples
