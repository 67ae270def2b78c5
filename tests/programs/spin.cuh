#pragma once

#include <cstdio>
#include <cstdlib>

#define CHECK(call)                                                                       \
  do {                                                                                    \
    if (const cudaError_t error = (call); error != cudaSuccess) {                         \
      std::fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, cudaGetErrorString(error)); \
      std::exit(2);                                                                       \
    }                                                                                     \
  } while (false)

constexpr unsigned long long us = 1000, ms = 1000 * us;

__device__ inline void busy_for(unsigned long long ns) {
  unsigned long long start = 0, now = 0;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(start));
  do {
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  } while (now - start < ns);
}

/// Lasts `ns`, on a real GPU and on the simulated one. The tag tells launches apart by name.
template <int tag = 0>
__global__ void spin(unsigned long long ns) {
  busy_for(ns);
}
