// Breadth-first search with one kernel a level. As it is usually first written, the host reads back
// the size of each frontier. A road network has hundreds of levels with little work in each, so the
// GPU spends most of the search waiting for the host. A social network has a few large ones.
//
// The form `batched` leaves the sizes on the GPU, and looks at one only every few levels.
#include <algorithm>
#include <cstdio>
#include <stdexcept>

#include "common/access.cuh"
#include "common/launch.cuh"
#include "common/sample.hpp"

namespace samples {
namespace {

constexpr int unreached = -1, longest_batch = 64;

struct Search {
  Rows rows;
  int* levels;
  int* sizes;  // Of each level's frontier.
  int *even, *odd;

  ANYWHERE int* frontier(int level) const { return level % 2 == 0 ? even : odd; }
};

struct StartSearch {
  Search search;
  int source;

  ANYWHERE void operator()(int vertex) const {
    search.levels[vertex] = vertex == source ? 0 : unreached;
    if (vertex != source) return;
    search.frontier(0)[0] = source;
    search.sizes[0] = 1;
  }
};

// Any number of threads will do, as each strides over the frontier.
struct ExpandFrontier {
  Search search;
  int level, threads;

  ANYWHERE void operator()(int thread) const {
    for (int i = thread; i < search.sizes[level]; i += threads) {
      for (const int next : search.rows[search.frontier(level)[i]]) {
        const Atomic<int> reached(search.levels[next]);
        int seen = reached.load(relaxed);
        if (seen != unreached || !reached.compare_exchange_strong(seen, level + 1, relaxed))
          continue;
        const int place = Atomic<int>(search.sizes[level + 1]).fetch_add(1, relaxed);
        search.frontier(level + 1)[place] = next;
      }
    }
  }
};

void level_by_level(Device device, const Search& search, const Array<int>& sizes) {
  for (int level = 0, frontier = 1; frontier > 0;) {
    const Phase phase{"level"};
    note("frontier", frontier);
    launch(device, frontier, ExpandFrontier{search, level, frontier});
    frontier = sizes.read(++level);  // The GPU runs dry here.
  }
}

// Batches start short, so that a shallow search wastes few launches.
void in_batches(Device device, const Search& search, const Array<int>& sizes, int vertices) {
  for (int level = 0, frontier = 1, batch = 1; frontier > 0;) {
    const Phase phase{"batch"};
    note("frontier", frontier);
    const int threads = static_cast<int>(std::min<long>(4L * frontier + 1024, vertices));
    for (const int end = level + batch; level < end; ++level) {
      launch(device, threads, ExpandFrontier{search, level, threads});
    }
    frontier = sizes.read(level);
    batch = std::min(2 * batch, longest_batch);
  }
}

std::vector<int> serial_levels(const Graph& graph, int source) {
  const Phase phase{"verify"};
  std::vector<int> levels(graph.vertices(), unreached), queue{source};
  levels[source] = 0;
  for (std::size_t done = 0; done < queue.size(); ++done) {
    for (const int next : graph.row(queue[done])) {
      if (levels[next] != unreached) continue;
      levels[next] = levels[queue[done]] + 1;
      queue.push_back(next);
    }
  }
  return levels;
}

void run(const Options& options) {
  const Device device = options.device;
  const Graph graph = load_graph(load_edges(options));
  const int vertices = graph.vertices(), source = options.number;
  if (source >= vertices) throw std::runtime_error("--source must be below the count of vertices");

  const DeviceGraph uploaded(device, graph);
  const Array<int> levels(device, vertices), even(device, vertices), odd(device, vertices);
  const Array<int> sizes(device, vertices + longest_batch);
  const Search search{uploaded.rows(), levels.data(), sizes.data(), even.data(), odd.data()};
  {
    const Phase phase{"solve"};
    sizes.fill_bytes(0);
    launch(device, vertices, StartSearch{search, source});
    if (options.form == "batched") {
      in_batches(device, search, sizes, vertices);
    } else {
      level_by_level(device, search, sizes);
    }
  }
  const std::vector<int> found = levels.read();
  verify(found == serial_levels(graph, source));
  std::printf("reached: %td\nlevels: %d\n", vertices - std::ranges::count(found, unreached),
              std::ranges::max(found) + 1);
}

}  // namespace

Sample this_sample() {
  return {.name = "bfs",
          .purpose = "Breadth-first search, with a read-back for each level or for each batch",
          .run = run,
          .forms = {"per-level", "batched"},
          .generator = "grid",
          .scale = 14,
          .number = {"--source", "The first vertex, counted from 0 in order of id", 0, 0, 1 << 30}};
}

}  // namespace samples
