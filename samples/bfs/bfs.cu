// Breadth-first search as it is usually first written: one kernel a level, after which the host
// reads back how many vertices it found. On a grid there are hundreds of levels with little work
// in each, so the GPU spends most of the search waiting for the host.
#include "bfs/bfs.hpp"

#include <cuda/atomic>
#include <nvtx3/nvtx3.hpp>
#include <utility>

#include "common/launch.cuh"

namespace samples {

using Atomic = cuda::atomic_ref<int, cuda::thread_scope_device>;

/// Vertices join the queue in the order of their discovery, so each frontier is a stretch of it.
struct Search {
  const int* offsets;
  const int* neighbours;
  int* levels;
  int* queue;
  int* queue_size;
};

struct Start {
  Search search;
  int source;

  __host__ __device__ void operator()(int vertex) const {
    search.levels[vertex] = vertex == source ? 0 : unreached;
    if (vertex != source) return;
    search.queue[0] = source;
    *search.queue_size = 1;
  }
};

struct Expand {
  Search search;
  int frontier_start;
  int next_level;

  __host__ __device__ void operator()(int i) const {
    constexpr auto relaxed = cuda::memory_order_relaxed;
    const int vertex = search.queue[frontier_start + i];
    for (int edge = search.offsets[vertex]; edge < search.offsets[vertex + 1]; ++edge) {
      const int neighbour = search.neighbours[edge];
      int expected = unreached;
      if (Atomic(search.levels[neighbour]).compare_exchange_strong(expected, next_level, relaxed)) {
        search.queue[Atomic(*search.queue_size).fetch_add(1, relaxed)] = neighbour;
      }
    }
  }
};

std::vector<int> frontier_bfs(Device device, const Graph& graph, int source) {
  nvtxRangePushA("upload");
  const Array<int> offsets(device, graph.offsets), neighbours(device, graph.neighbours);
  const Array<int> levels(device, graph.vertices()), queue(device, graph.vertices());
  const Array<int> queue_size(device, 1);
  const Search search{offsets.data(), neighbours.data(), levels.data(), queue.data(),
                      queue_size.data()};
  nvtxRangePop();

  nvtxRangePushA("search");
  launch(device, graph.vertices(), Start{search, source});
  for (int level = 1, start = 0, end = 1; start < end; ++level) {
    const nvtx3::scoped_range range("level");
    launch(device, end - start, Expand{search, start, level});
    start = std::exchange(end, queue_size.read()[0]);  // The read-back.
  }
  nvtxRangePop();

  const nvtx3::scoped_range range("download");
  return levels.read();
}

}  // namespace samples
