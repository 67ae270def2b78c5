#include "common/sample.hpp"

#include <cstdio>
#include <stdexcept>
#include <utility>

#include "common/graph_file.hpp"

namespace samples {

EdgeList load_edges(const Options& options) {
  const Phase phase{"load"};
  if (!options.file.empty()) return read_graph(options.file);
  return (options.generator == "grid" ? grid_edges : rmat_edges)(options.scale, options.seed);
}

Graph load_graph(const EdgeList& list, Direction direction) {
  Graph graph = [&] {
    const Phase phase{"build rows"};
    return graph_of(list, direction);
  }();
  const int edges = direction == Direction::both ? graph.arcs() / 2 : graph.arcs();
  note("vertices", graph.vertices());
  note("edges", edges);
  note("average degree", static_cast<double>(graph.arcs()) / graph.vertices());
  std::printf("vertices: %d\nedges: %d\n", graph.vertices(), edges);
  return graph;
}

void require_int(std::int64_t count, const char* things) {
  if (std::in_range<int>(count)) return;
  throw std::runtime_error(std::string("the graph is too large: it has over 2^31 ") + things);
}

void verify(bool agrees) {
  if (!agrees) throw std::runtime_error("the serial reference disagrees");
  std::puts("the serial reference agrees");
}

}  // namespace samples
