// The one way in which the samples launch kernels.
#pragma once

#include <dlfcn.h>

#include "common/device.hpp"

namespace samples {

template <class Work>
__global__ void for_each(int count, Work work) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) work(i);
}

/// The simulated GPU cannot execute device code. It runs `loop` in the next launch's stead.
template <class Loop>
void offer_to_simulator(Loop& loop) {
  using Offer = void (*)(void (*run)(void*), void* context);
  static const auto offer =
      reinterpret_cast<Offer>(dlsym(RTLD_DEFAULT, "kernscopeSimulateNextKernel"));
  if (offer != nullptr) offer([](void* context) { (*static_cast<Loop*>(context))(); }, &loop);
}

/// Calls work(i) for each i below `count`: as one kernel on the GPU, or as a loop on the CPU.
template <class Work>
void launch(Device device, int count, Work work) {
  auto loop = [&] {
    for (int i = 0; i < count; ++i) work(i);
  };
  if (device == Device::cpu || count == 0) return loop();

  constexpr int block = 256;
  offer_to_simulator(loop);
  for_each<<<(count + block - 1) / block, block>>>(count, work);
  check(cudaGetLastError());
}

}  // namespace samples
