// Mini-batches for link prediction. Each step takes the ends of some random edges as seeds, samples
// neighbours for them, and runs a tiny model's forward pass.
//
// `compressed` samples straight from compressed lists: fewer bytes to hold and to move, and more
// time in the kernel. `sharded` gives each GPU as many vertices, so the one with the hubs gets most
// of the seeds. `balanced` gives each as many edges.
#include <algorithm>
#include <cstdio>
#include <deque>
#include <stdexcept>

#include "common/access.cuh"
#include "common/compressed.cuh"
#include "common/launch.cuh"
#include "common/sample.hpp"

namespace samples {
namespace {

constexpr int steps = 20, fanout = 16;

using Loss = unsigned long long;

// These three define the job, so that any sharding of it has the same answer.
int seed_arc(const Graph& graph, int step, int index) {
  return static_cast<int>(scramble(scramble(step) + index) % graph.arcs());
}

ANYWHERE int pick(int step, int seed, int draw, int degree) {
  return static_cast<int>(scramble(scramble(seed) + step * fanout + draw) % degree);
}

ANYWHERE int feature_of(int vertex) {
  return static_cast<int>(scramble(vertex) % 16);
}

template <class Lists>
struct SampleNeighbours {
  Lists lists;
  const int *offsets, *seeds;
  int first_vertex, step;
  int* sampled;

  ANYWHERE void operator()(int i) const {
    const int seed = seeds[i / fanout];
    const int* row = offsets + (seed - first_vertex);
    sampled[i] = lists[row[0] + pick(step, seed, i % fanout, row[1] - row[0])];
  }
};

// The model predicts a seed's feature as the mean of its neighbours'.
struct AggregateLoss {
  const int *seeds, *sampled;
  Loss* loss;

  ANYWHERE void operator()(int i) const {
    int error = -fanout * feature_of(seeds[i]);
    for (int draw = 0; draw < fanout; ++draw) error += feature_of(sampled[i * fanout + draw]);
    Atomic<Loss>(*loss).fetch_add(error * error, relaxed);
  }
};

// A range of vertices, with their lists in one of the two forms, and their seeds for each step.
struct Part {
  int first_vertex;
  std::vector<int> offsets, plain;
  Compressed compressed;
  std::vector<std::vector<int>> seeds;
};

Part part_of(const Graph& graph, int first, int end, bool compressed) {
  Part part{first, {}, {}, {}, std::vector<std::vector<int>>(steps)};
  for (int v = first; v <= end; ++v)
    part.offsets.push_back(graph.offsets[v] - graph.offsets[first]);
  const auto lists = std::span(graph.neighbours).subspan(graph.offsets[first], part.offsets.back());
  if (compressed) {
    part.compressed = compress(lists);
  } else {
    part.plain.assign(lists.begin(), lists.end());
  }
  return part;
}

std::vector<Part> partition(const Graph& graph, const Options& options, int count) {
  const Phase phase{"partition"};
  std::vector<int> starts;
  for (std::int64_t part = 0; part < count; ++part) {
    const auto by_edges = std::ranges::lower_bound(graph.offsets, graph.arcs() * part / count);
    starts.push_back(options.form == "balanced" ? by_edges - graph.offsets.begin()
                                                : graph.vertices() * part / count);
  }
  starts.push_back(graph.vertices());
  std::vector<Part> parts;
  for (int part = 0; part < count; ++part) {
    parts.push_back(part_of(graph, starts[part], starts[part + 1], options.form == "compressed"));
  }
  for (int step = 0; step < steps; ++step) {
    for (int index = 0; index < options.number; ++index) {
      const int seed = graph.neighbours[seed_arc(graph, step, index)];
      const auto owner = std::ranges::upper_bound(starts, seed) - starts.begin() - 1;
      parts[owner].seeds[step].push_back(seed);
    }
  }
  return parts;
}

// A part on its GPU, which must be the current one.
struct Shard {
  Device device;
  const Part& part;
  Array<int> offsets, plain;
  Array<std::uint64_t> chunk_starts;
  Array<std::uint8_t> codes;
  Array<int> seeds, sampled;
  Array<Loss> losses;

  Shard(Device where, const Part& mine, int batch)
      : device(where),
        part(mine),
        offsets(device, part.offsets),
        plain(device, part.plain),
        chunk_starts(device, part.compressed.chunk_starts),
        codes(device, part.compressed.bytes),
        seeds(device, batch),
        sampled(device, batch * fanout),
        losses(device, std::vector<Loss>(steps)) {}

  std::size_t graph_bytes() const {
    return offsets.bytes() + plain.bytes() + chunk_starts.bytes() + codes.bytes();
  }

  template <class Lists>
  void sample(Lists lists, int step, int count) const {
    const Phase phase{"sample"};
    note("edges", count * fanout);
    launch(device, count * fanout,
           SampleNeighbours<Lists>{lists, offsets.data(), seeds.data(), part.first_vertex, step,
                                   sampled.data()});
  }

  void start_step(int step) const {
    const int count = static_cast<int>(part.seeds[step].size());
    {
      const Phase phase{"transfer"};
      note("bytes", count * sizeof(int));
      seeds.write(part.seeds[step]);
    }
    if (codes.bytes() > 0) {
      sample(CompressedLists{chunk_starts.data(), codes.data()}, step, count);
    } else {
      sample(plain.data(), step, count);
    }
    const Phase phase{"train"};
    launch(device, count, AggregateLoss{seeds.data(), sampled.data(), losses.data() + step});
  }
};

std::vector<Loss> train(Device device, const std::vector<Part>& parts, int batch) {
  std::deque<Shard> shards;
  const auto on_each_gpu = [&](auto action) {
    for (int gpu = 0; gpu < std::ssize(parts); ++gpu) {
      if (device.is_gpu) check(cudaSetDevice(gpu));
      action(gpu);
    }
  };
  {
    const Phase phase{"start CUDA"};
    on_each_gpu([](int /*gpu*/) {});
  }
  {
    const Phase phase{"transfer"};
    std::size_t bytes = 0;
    on_each_gpu(
        [&](int gpu) { bytes += shards.emplace_back(device, parts[gpu], batch).graph_bytes(); });
    note("bytes", bytes);
    std::printf("graph bytes: %zu\n", bytes);
  }
  const Phase solve{"solve"};
  std::vector<Loss> losses(steps);
  for (int step = 0; step < steps; ++step) {
    const Phase phase{"step"};
    on_each_gpu([&](int gpu) { shards[gpu].start_step(step); });
    // As with gradients, no GPU goes on until all have finished.
    on_each_gpu([&](int gpu) { losses[step] += shards[gpu].losses.read(step); });
  }
  return losses;
}

std::vector<Loss> serial_losses(const Graph& graph, int batch) {
  const Phase phase{"verify"};
  std::vector<Loss> losses(steps);
  for (int step = 0; step < steps; ++step) {
    for (int index = 0; index < batch; ++index) {
      const int seed = graph.neighbours[seed_arc(graph, step, index)];
      int error = 0;
      for (int draw = 0; draw < fanout; ++draw) {
        const int next = graph.row(seed)[pick(step, seed, draw, graph.degree(seed))];
        error += feature_of(next) - feature_of(seed);
      }
      losses[step] += error * error;
    }
  }
  return losses;
}

void run(const Options& options) {
  const Graph graph = load_graph(load_edges(options));
  if (graph.arcs() == 0) throw std::runtime_error("the graph has no edge to sample");
  const bool is_sharded = options.form == "sharded" || options.form == "balanced";
  int count = is_sharded ? 2 : 1;
  if (is_sharded && options.device.is_gpu) check(cudaGetDeviceCount(&count));
  const std::vector<Part> parts = partition(graph, options, count);
  std::printf("seeds of the first step, by shard:");
  for (const Part& part : parts) std::printf(" %zu", part.seeds[0].size());
  std::puts("");
  const std::vector<Loss> losses = train(options.device, parts, options.number);
  verify(losses == serial_losses(graph, options.number));
  std::printf("last loss: %llu\n", losses.back());
}

}  // namespace

Sample this_sample() {
  return {.name = "sampling",
          .purpose = "Neighbour sampling on plain, compressed or sharded adjacency lists",
          .run = run,
          .forms = {"csr", "compressed", "sharded", "balanced"},
          .scale = 14,
          .number = {"--batch", "Seeds in each step", 8192, 1, 1 << 22}};
}

}  // namespace samples
