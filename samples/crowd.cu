// Many host threads, each of which takes its own random walks on one graph. A step is one block, so
// the GPU has room for all of them at once.
//
// In the form `shared` they all use the default stream, and allocate and free at each step. Every
// read-back then waits for the others' kernels, and so does every free. In the form `streams` each
// has a stream and a buffer of its own.
#include <cstdio>
#include <deque>
#include <future>

#include "common/launch.cuh"
#include "common/sample.hpp"

namespace samples {
namespace {

constexpr int steps = 20, walkers = 256, hops = 32;

ANYWHERE unsigned choice(unsigned walk, int hop) {
  return scramble(walk * (hops + 1) + hop);
}

struct RandomWalk {
  Rows rows;
  int vertices, batch;
  int* ends;

  ANYWHERE void operator()(int walker) const {
    const unsigned walk = batch * walkers + walker;
    int vertex = static_cast<int>(choice(walk, hops) % vertices);
    for (int hop = 0; hop < hops; ++hop) {
      const Row row = rows[vertex];
      if (row.size() > 0) vertex = row.first[choice(walk, hop) % row.size()];
    }
    ends[walker] = vertex;
  }
};

using Ends = std::vector<std::vector<int>>;  // For each step.

Ends on_default_stream(Device device, Rows rows, int vertices, int thread) {
  Ends result;
  for (int step = 0; step < steps; ++step) {
    const Array<int> ends(device, walkers);
    launch(device, walkers, RandomWalk{rows, vertices, thread * steps + step, ends.data()});
    result.push_back(ends.read());
  }
  return result;
}

Ends on_own_stream(Device device, Rows rows, int vertices, int thread, const Array<int>& ends) {
  Ends result;
  for (int step = 0; step < steps; ++step) {
    launch(device, walkers, RandomWalk{rows, vertices, thread * steps + step, ends.data()});
    result.push_back(ends.read());
  }
  return result;
}

struct Workplace {
  OwnStream stream;
  Array<int> ends{stream, walkers};

  explicit Workplace(Device device) : stream(device) {}
};

Ends serial_walks(const Graph& graph, int thread) {
  Ends result(steps);
  for (int i = 0; i < steps * walkers; ++i) {
    const unsigned walk = thread * steps * walkers + i;
    int vertex = static_cast<int>(choice(walk, hops) % graph.vertices());
    for (int hop = 0; hop < hops && graph.degree(vertex) > 0; ++hop) {
      vertex = graph.row(vertex)[choice(walk, hop) % graph.degree(vertex)];
    }
    result[i / walkers].push_back(vertex);
  }
  return result;
}

void run(const Options& options) {
  const Device device = options.device;
  // With more threads than cores, a wait that spins would keep the others from launching.
  if (device.is_gpu) check(cudaSetDeviceFlags(cudaDeviceScheduleYield));
  const Graph graph = load_graph(load_edges(options));
  const DeviceGraph uploaded(device, graph);
  const Rows rows = uploaded.rows();
  const int threads = options.number, vertices = graph.vertices();
  std::deque<Workplace> places;  // Freed only after the last thread ends, as a free waits for all.
  while (options.form == "streams" && std::ssize(places) < threads) places.emplace_back(device);
  device.wait();  // For the upload, which other streams would not wait for.

  std::vector<Ends> results;
  {
    const Phase phase{"solve"};
    note("edges", std::int64_t{threads} * steps * walkers * hops);
    const auto work = [&](int thread) {
      const Phase own{"walk"};
      if (places.empty()) return on_default_stream(device, rows, vertices, thread);
      return on_own_stream(places[thread].stream, rows, vertices, thread, places[thread].ends);
    };
    std::vector<std::future<Ends>> crowd;
    for (int i = 0; i < threads; ++i) crowd.push_back(std::async(std::launch::async, work, i));
    for (std::future<Ends>& member : crowd) results.push_back(member.get());
  }
  const Phase phase{"verify"};
  bool agrees = true;
  for (int i = 0; i < threads; ++i) agrees &= results[i] == serial_walks(graph, i);
  verify(agrees);
}

}  // namespace

Sample this_sample() {
  return {.name = "crowd",
          .purpose = "Many host threads on the default stream, or with a stream each",
          .run = run,
          .forms = {"shared", "streams"},
          .number = {"--threads", "Host threads", 50, 1, 1000}};
}

}  // namespace samples
