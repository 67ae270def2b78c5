// The one way in which the samples launch kernels, and what those see of a graph.
#pragma once

#include <dlfcn.h>

#include "common/device.hpp"
#include "common/graph.hpp"

namespace samples {
inline namespace cuda_wrappers {

template <class Work>
__global__ void kernel(int count, Work work) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) work(static_cast<int>(i));
}

/// A call of work(i) for each i below `count`: one kernel on the GPU, or a loop on the CPU.
template <class Work>
struct Launch {
  int count;
  Work work;

  /// If the stream is being captured, this object must last as long as the CUDA graph.
  void on(Device device) {
    if (!device.is_gpu || count == 0) return loop(this);
    // The simulated GPU cannot execute device code, and runs the loop in the kernel's stead.
    using Offer = void (*)(void (*run)(void*), void* context);
    static const auto offer =
        reinterpret_cast<Offer>(dlsym(RTLD_DEFAULT, "kernscopeSimulateNextKernel"));
    if (offer != nullptr) offer(loop, this);
    constexpr int block = 256;
    kernel<<<(count - 1) / block + 1, block, 0, device.stream>>>(count, work);
    check(cudaGetLastError());
  }

  static void loop(void* self) {
    const Launch launch = *static_cast<const Launch*>(self);
    for (int i = 0; i < launch.count; ++i) launch.work(i);
  }
};

template <class Work>
void launch(Device device, int count, Work work) {
  Launch<Work>{count, work}.on(device);
}

struct Row {
  const int *first, *last;

  ANYWHERE const int* begin() const { return first; }
  ANYWHERE const int* end() const { return last; }
  ANYWHERE int size() const { return static_cast<int>(last - first); }
};

struct Rows {
  const int *offsets, *neighbours;

  ANYWHERE Row operator[](int vertex) const {
    return {neighbours + offsets[vertex], neighbours + offsets[vertex + 1]};
  }
};

struct DeviceGraph {
  Array<int> offsets, neighbours;

  DeviceGraph(Device device, const Graph& graph)
      : offsets(device, graph.offsets), neighbours(device, graph.neighbours) {}
  Rows rows() const { return {offsets.data(), neighbours.data()}; }
};

/// Looks random, and gives no two numbers the same result.
ANYWHERE inline unsigned scramble(unsigned number) {
  for (int round = 0; round < 2; ++round) number = (number ^ number >> 16) * 0x9E3779B1U + 1;
  return number ^ number >> 16;
}

}  // namespace cuda_wrappers
}  // namespace samples
