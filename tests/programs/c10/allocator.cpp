// libc10_cuda.so. It reserves 20 MB at a time, and never gives any back.
#include <cuda_runtime_api.h>

#include <algorithm>

#include "c10.hpp"

namespace {

constexpr std::size_t segment = 20'000'000;
constexpr c10::Device gpu{1, 0}, cpu{0, -1};

std::size_t allocated = 0, reserved = 0, left = 0;
char* next = nullptr;

}  // namespace

extern "C" void* new_tensor(std::size_t bytes) {
  if (bytes > left) {
    const std::size_t more = std::max(bytes, segment);
    if (cudaMalloc(reinterpret_cast<void**>(&next), more) != cudaSuccess) {
      c10::reportOutOfMemoryToProfiler(static_cast<std::int64_t>(bytes), allocated, reserved, gpu);
      return nullptr;
    }
    reserved += left = more;
  }
  left -= bytes;
  allocated += bytes;
  c10::reportMemoryUsageToProfiler(next, static_cast<std::int64_t>(bytes), allocated, reserved,
                                   gpu);
  return (next += bytes) - bytes;
}

extern "C" void delete_tensor(void* address, std::int64_t bytes) {
  allocated -= bytes;
  c10::reportMemoryUsageToProfiler(address, -bytes, allocated, reserved, gpu);
}

extern "C" void new_host_tensor(std::int64_t bytes) {
  c10::reportMemoryUsageToProfiler(&next, bytes, 0, 0, cpu);
}
