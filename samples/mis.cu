// A maximal independent set: a vertex is in it unless an earlier neighbour is.
#include <cstdio>

#include "common/access.cuh"
#include "common/sample.hpp"
#include "common/turns.cuh"

namespace samples {
namespace {

constexpr int outside = 0, inside = 1;

template <class Access>
struct DecideMembership {
  Rows rows;
  int *states, *unfinished;

  ANYWHERE void operator()(int vertex) const {
    if (Access::load(states[vertex]) != undecided) return;
    bool must_wait = false;
    for (const int next : rows[vertex]) {
      if (!is_earlier(next, vertex)) continue;
      const int state = Access::load(states[next]);
      if (state == inside) return Access::store(states[vertex], outside);
      must_wait |= state == undecided;
    }
    if (must_wait) return Access::store(*unfinished, 1);
    Access::store(states[vertex], inside);
  }
};

template <class Access>
std::vector<int> choose(Device device, const Graph& graph) {
  const DeviceGraph uploaded(device, graph);
  const Array<int> states(device, graph.vertices()), unfinished(device, 1);
  const DecideMembership<Access> decide{uploaded.rows(), states.data(), unfinished.data()};
  for (const char* pass : passes) {
    const Phase phase{pass};
    note("edges", graph.arcs() / 2);
    states.fill_bytes(undecided);
    do {
      unfinished.fill_bytes(0);
      launch(device, graph.vertices(), decide);
    } while (unfinished.read(0) != 0);
  }
  return states.read();
}

std::vector<int> serial_set(const Graph& graph) {
  const Phase phase{"verify"};
  std::vector<int> states(graph.vertices(), inside);
  for (const int vertex : in_turn(graph.vertices())) {
    if (states[vertex] == outside) continue;
    for (const int next : graph.row(vertex)) states[next] = outside;
  }
  return states;
}

void run(const Options& options) {
  const Graph graph = load_graph(load_edges(options));
  const auto states = (options.racy ? choose<Racy> : choose<RaceFree>)(options.device, graph);
  verify(states == serial_set(graph));
  std::printf("members: %td\n", std::ranges::count(states, inside));
}

}  // namespace

Sample this_sample() {
  return {.name = "mis", .purpose = "A maximal independent set", .run = run, .can_race = true};
}

}  // namespace samples
