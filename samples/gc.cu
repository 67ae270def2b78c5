// Graph colouring: each vertex takes the least colour that no earlier neighbour has.
#include <cstdio>
#include <cuda/std/bit>

#include "common/access.cuh"
#include "common/sample.hpp"
#include "common/turns.cuh"

namespace samples {
namespace {

template <class Access>
struct PickColour {
  Rows rows;
  int *colours, *unfinished;

  ANYWHERE void operator()(int vertex) const {
    if (Access::load(colours[vertex]) != undecided) return;
    for (int first = 0;; first += 64) {
      std::uint64_t taken = 0;  // A bit for each colour from `first` on.
      for (const int next : rows[vertex]) {
        if (!is_earlier(next, vertex)) continue;
        const int colour = Access::load(colours[next]);
        if (colour == undecided) return Access::store(*unfinished, 1);
        if (colour >= first && colour < first + 64) taken |= std::uint64_t{1} << (colour - first);
      }
      if (~taken != 0) return Access::store(colours[vertex], first + cuda::std::countr_one(taken));
    }
  }
};

template <class Access>
std::vector<int> colour(Device device, const Graph& graph) {
  const DeviceGraph uploaded(device, graph);
  const Array<int> colours(device, graph.vertices()), unfinished(device, 1);
  const PickColour<Access> pick{uploaded.rows(), colours.data(), unfinished.data()};
  for (const char* pass : passes) {
    const Phase phase{pass};
    note("edges", graph.arcs() / 2);
    colours.fill_bytes(undecided);
    do {
      unfinished.fill_bytes(0);
      launch(device, graph.vertices(), pick);
    } while (unfinished.read(0) != 0);
  }
  return colours.read();
}

std::vector<int> serial_colours(const Graph& graph) {
  const Phase phase{"verify"};
  std::vector<int> colours(graph.vertices(), undecided), barred_for(graph.vertices(), -1);
  for (const int vertex : in_turn(graph.vertices())) {
    for (const int next : graph.row(vertex)) {
      if (colours[next] != undecided) barred_for[colours[next]] = vertex;
    }
    colours[vertex] = 0;
    while (barred_for[colours[vertex]] == vertex) ++colours[vertex];
  }
  return colours;
}

void run(const Options& options) {
  const Graph graph = load_graph(load_edges(options));
  const auto colours = (options.racy ? colour<Racy> : colour<RaceFree>)(options.device, graph);
  verify(colours == serial_colours(graph));
  std::printf("colours: %d\n", std::ranges::max(colours) + 1);
}

}  // namespace

Sample this_sample() {
  return {.name = "gc", .purpose = "Graph colouring", .run = run, .can_race = true};
}

}  // namespace samples
