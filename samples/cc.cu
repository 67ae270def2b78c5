// Connected components: each edge joins the sets of its two ends.
#include <cstdio>

#include "common/forest.cuh"
#include "common/launch.cuh"
#include "common/sample.hpp"
#include "common/serial.hpp"

namespace samples {
namespace {

template <class Access>
struct JoinNeighbours {
  Rows rows;
  Forest<Access> forest;

  ANYWHERE void operator()(int vertex) const {
    for (const int next : rows[vertex]) {
      if (next < vertex) forest.join(vertex, next);
    }
  }
};

// Labels have their own array, as other threads are still shortening paths.
template <class Access>
struct LabelWithRoot {
  Forest<Access> forest;
  int* labels;

  ANYWHERE void operator()(int vertex) const { labels[vertex] = forest.root(vertex); }
};

template <class Access>
std::vector<int> components(Device device, const Graph& graph) {
  const int vertices = graph.vertices();
  const DeviceGraph uploaded(device, graph);
  const Array<int> parents(device, vertices), labels(device, vertices);
  const Forest<Access> forest{parents.data()};
  for (const char* pass : passes) {
    const Phase phase{pass};
    note("edges", graph.arcs() / 2);
    launch(device, vertices, MakeSets{parents.data()});
    launch(device, vertices, JoinNeighbours<Access>{uploaded.rows(), forest});
    launch(device, vertices, LabelWithRoot<Access>{forest, labels.data()});
    device.wait();
  }
  return labels.read();
}

std::vector<int> serial_components(const Graph& graph) {
  const Phase phase{"verify"};
  std::vector<int> labels(graph.vertices(), unlabelled);
  for (int vertex = 0; vertex < graph.vertices(); ++vertex) flood(graph, vertex, vertex, labels);
  return labels;
}

void run(const Options& options) {
  const Graph graph = load_graph(load_edges(options));
  const auto labels =
      (options.racy ? components<Racy> : components<RaceFree>)(options.device, graph);
  verify(labels == serial_components(graph));
  std::printf("components: %d\n", count_components(labels));
}

}  // namespace

Sample this_sample() {
  return {.name = "cc", .purpose = "Connected components", .run = run, .can_race = true};
}

}  // namespace samples
