// Strongly connected components. Each vertex learns the largest id that reaches it and the largest
// that it reaches. An arc whose ends differ in either lies on no cycle, and is cut. When no arc is
// left to cut, the ids name the components.
#include <algorithm>
#include <cstdio>

#include "common/access.cuh"
#include "common/launch.cuh"
#include "common/sample.hpp"
#include "common/serial.hpp"

namespace samples {
namespace {

constexpr int cut = -1;

struct Marks {
  const int* targets;
  int* sources;  // Or `cut`.
  int *upstream, *downstream;
  int* changed;
};

struct ResetMarks {
  Marks marks;

  ANYWHERE void operator()(int vertex) const {
    marks.upstream[vertex] = marks.downstream[vertex] = vertex;
  }
};

template <class Access>
struct SpreadLargest {
  Marks marks;

  ANYWHERE void operator()(int arc) const {
    const int from = marks.sources[arc], to = marks.targets[arc];
    if (from == cut) return;
    pass_on(marks.upstream, from, to);
    pass_on(marks.downstream, to, from);
  }

  // One store may overwrite a larger one. Both are true of the vertex and above what it began the
  // kernel with, and the rounds go on until nothing is stored, so that only costs time.
  ANYWHERE void pass_on(int* largest, int from, int to) const {
    const int offer = Access::load(largest[Access::load(largest[from])]);  // Jumps ahead.
    if (offer <= Access::load(largest[to])) return;
    Access::store(largest[to], offer);
    Access::store(*marks.changed, 1);
  }
};

template <class Access>
struct CutArcs {
  Marks marks;

  ANYWHERE void operator()(int arc) const {
    const int from = marks.sources[arc], to = marks.targets[arc];
    if (from == cut || (marks.upstream[from] == marks.upstream[to] &&
                        marks.downstream[from] == marks.downstream[to])) {
      return;
    }
    marks.sources[arc] = cut;
    Access::store(*marks.changed, 1);
  }
};

template <class Access>
std::vector<int> components(Device device, const Graph& graph) {
  const int vertices = graph.vertices(), arcs = graph.arcs();
  const Array<int> targets(device, graph.neighbours), sources(device, arcs);
  const Array<int> upstream(device, vertices), downstream(device, vertices), changed(device, 1);
  const Marks marks{targets.data(), sources.data(), upstream.data(), downstream.data(),
                    changed.data()};
  const std::vector<int> uncut = graph.arc_sources();
  for (const char* pass : passes) {
    sources.write(uncut);
    const Phase phase{pass};
    note("edges", arcs);
    do {
      launch(device, vertices, ResetMarks{marks});
      do {
        changed.fill_bytes(0);
        launch(device, arcs, SpreadLargest<Access>{marks});
      } while (changed.read(0) != 0);
      launch(device, arcs, CutArcs<Access>{marks});
    } while (changed.read(0) != 0);
  }
  return upstream.read();
}

// The vertices in the order in which a depth-first search leaves them.
std::vector<int> finishing_order(const Graph& graph) {
  std::vector<int> order, stack, next_arc(graph.offsets), seen(graph.vertices());
  const auto enter = [&](int vertex) {
    if (seen[vertex] == 0) stack.push_back(vertex);
    seen[vertex] = 1;
  };
  for (int start = 0; start < graph.vertices(); ++start) {
    for (enter(start); !stack.empty();) {
      const int vertex = stack.back();
      if (next_arc[vertex] < graph.offsets[vertex + 1]) {
        enter(graph.neighbours[next_arc[vertex]++]);
      } else {
        order.push_back(vertex);
        stack.pop_back();
      }
    }
  }
  return order;
}

// Labels each component with its largest vertex.
std::vector<int> kosaraju(const Graph& graph, const EdgeList& list) {
  const Phase phase{"verify"};
  const Graph reversed = graph_of(list, Direction::backwards);
  const std::vector<int> order = finishing_order(graph);
  std::vector<int> labels(graph.vertices(), unlabelled), largest(graph.vertices());
  for (auto last = order.rbegin(); last != order.rend(); ++last) {
    flood(reversed, *last, *last, labels);
  }
  for (int vertex = 0; vertex < graph.vertices(); ++vertex) largest[labels[vertex]] = vertex;
  for (int& label : labels) label = largest[label];
  return labels;
}

void run(const Options& options) {
  const EdgeList list = load_edges(options);
  const Graph graph = load_graph(list, Direction::forwards);
  const auto labels =
      (options.racy ? components<Racy> : components<RaceFree>)(options.device, graph);
  verify(labels == kosaraju(graph, list));
  std::printf("components: %d\n", count_components(labels));
}

}  // namespace

Sample this_sample() {
  return {.name = "scc", .purpose = "Strongly connected components", .run = run, .can_race = true};
}

}  // namespace samples
