// The shapes of graph workloads. The tests find a line by the @name in its comment.

#include <cstdio>

#include "gpu.cuh"

__global__ void spin_gather_bucket(unsigned long long ns) {
  busy_for(ns);
}

__global__ void spin_sum_bucket(unsigned long long ns) {
  busy_for(ns);
}

__global__ void spin_scatter_bucket(unsigned long long ns) {
  busy_for(ns);
}

namespace scenario {
namespace {

void reduce(int blocks, unsigned long long ns) {
  spin_gather_bucket<<<blocks, threads>>>(ns);   // @bucket-gather
  spin_sum_bucket<<<blocks, threads>>>(ns);      // @bucket-sum
  spin_scatter_bucket<<<blocks, threads>>>(ns);  // @bucket-scatter
}

// As in most graphs, few vertices have a high degree.
int blocks_of(int degree) {
  return 1 + 400 / degree;
}

// The fixed form runs the same blocks together, a full grid at a time.
void buckets() {
  constexpr int degrees = 200;
  int blocks = 0;
  for (int degree = 1; degree <= degrees; ++degree) blocks += blocks_of(degree);
  reduce(1, us);
  warm_up();
  for (int layer = 0; layer < 10; ++layer) {
    if (is_fixed()) {
      reduce(full_grid, (blocks + full_grid - 1) / full_grid * 2 * us);
    } else {
      for (int degree = 1; degree <= degrees; ++degree) reduce(blocks_of(degree), 2 * us);
    }
  }
  SYNC();
}

void peers() {
  constexpr size_t halo_bytes = 256 << 10;
  int devices = 0;
  CHECK(cudaGetDeviceCount(&devices));
  if (devices < 2) return void(std::puts("needs two GPUs"));
  char* halos[2] = {};
  for (const int device : {0, 1}) {
    CHECK(cudaSetDevice(device));
    halos[device] = on_device(halo_bytes);
    warm_up();
  }
  const unsigned long long shares[] = {(is_fixed() ? 3 : 4) * ms, (is_fixed() ? 3 : 2) * ms};
  for (int step = 0; step < 50; ++step) {
    for (const int device : {0, 1}) {
      CHECK(cudaSetDevice(device));
      spin<<<full_grid, threads>>>(shares[device]);  // @peers
    }
    CHECK(cudaMemcpyPeerAsync(halos[0], 0, halos[1], 1, halo_bytes));
    for (const int device : {0, 1}) {
      CHECK(cudaSetDevice(device));
      SYNC();
    }
  }
}

}  // namespace

Table graph_scenarios() {
  return {{"buckets", buckets}, {"peers", peers}};
}

}  // namespace scenario
