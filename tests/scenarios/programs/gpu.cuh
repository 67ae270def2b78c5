// The scenarios' few ways of using the GPU. Waits are macros, so that each has its caller's line.
#pragma once

#include "programs/spin.cuh"
#include "scenario.hpp"

#define SYNC() CHECK(cudaDeviceSynchronize())

/// A blocking download of four bytes, as `.item()` makes.
#define READ_BACK()                                                          \
  do {                                                                       \
    int value = 0;                                                           \
    CHECK(cudaMemcpy(&value, result, sizeof value, cudaMemcpyDeviceToHost)); \
  } while (false)

namespace scenario {
namespace {

constexpr int threads = 256;
int full_grid = 0;  // As many blocks as run at once, so a spin kernel lasts just what it is told.
char* result = nullptr;

inline char* on_device(size_t bytes) {
  char* memory = nullptr;
  CHECK(cudaMalloc(&memory, bytes));
  return memory;
}

inline char* pinned(size_t bytes) {
  char* memory = nullptr;
  CHECK(cudaMallocHost(&memory, bytes));
  return memory;
}

inline cudaStream_t new_stream(unsigned flags = cudaStreamNonBlocking) {
  cudaStream_t stream = nullptr;
  CHECK(cudaStreamCreateWithFlags(&stream, flags));
  return stream;
}

inline cudaEvent_t new_event() {
  cudaEvent_t event = nullptr;
  CHECK(cudaEventCreate(&event));
  return event;
}

inline void find_full_grid() {
  int multiprocessors = 0, resident = 0;
  CHECK(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0));
  CHECK(cudaDeviceGetAttribute(&resident, cudaDevAttrMaxThreadsPerMultiProcessor, 0));
  full_grid = multiprocessors * (resident / threads);
}

/// Does the one-time work of CUDA and of `spin`. The scenario proper begins after it.
inline void warm_up() {
  find_full_grid();
  result = on_device(sizeof(int));
  spin<<<full_grid, threads>>>(us);
  READ_BACK();
  SYNC();
  start_measuring();
}

}  // namespace
}  // namespace scenario
