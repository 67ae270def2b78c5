// Replays a graph of 90 kernels and 10 memsets until the given number of nodes have run.
#include "workload.cuh"

__global__ void node_kernel() {}

int main(int argc, char** argv) {
  constexpr int nodes = 100, memsets = 10;
  const long replays = scaled((argc > 1 ? std::atol(argv[1]) : 2'000'000) / nodes);
  const cudaStream_t stream = new_stream();
  void* memory;
  CHECK(cudaMalloc(&memory, 4096));
  const cudaGraphExec_t graph = capture(stream, [&] {
    for (int node = 0; node < nodes; ++node) {
      if (node % (nodes / memsets) == 0) {
        CHECK(cudaMemsetAsync(memory, 0, 4096, stream));
      } else {
        node_kernel<<<1, 1, 0, stream>>>();
      }
    }
  });

  const long wall = nanoseconds_of([&] {
    for (long replay = 0; replay < replays; ++replay) {
      CHECK(cudaGraphLaunch(graph, stream));
      if (replay % 64 == 63) CHECK(cudaStreamSynchronize(stream));
    }
    CHECK(cudaStreamSynchronize(stream));
  });
  measured("replay", "wall_ns_per_node", wall / (replays * nodes));
  expect(replays * (nodes - memsets), "node_kernel");
}
