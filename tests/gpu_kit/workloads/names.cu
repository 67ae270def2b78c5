// Loads, launches and unloads modules in turn, so that a stale pointer to a kernel's name would
// show. The kernel module_N_kernel has a grid of N blocks.
#include "workload.cuh"

int main() {
  CHECK(cudaFree(nullptr));  // Makes a context current.
  for (int number = 1; number <= 20; ++number) {
    const std::string name = "module_" + std::to_string(number) + "_kernel";
    const CUmodule module = launch_through_driver(name, number, nullptr);
    CHECK(cudaDeviceSynchronize());
    CHECK(DRIVER(cuModuleUnload)(module));
    expect(1, name);
  }
}
