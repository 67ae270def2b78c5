#include "common/device.hpp"

#include <stdexcept>
#include <string>

namespace samples {
inline namespace cuda_wrappers {

void check(cudaError_t result) {
  if (result != cudaSuccess) throw std::runtime_error(cudaGetErrorString(result));
}

void start_gpu() {
  // CUDA has one message for a missing driver and an old one.
  int driver = 0;
  check(cudaDriverGetVersion(&driver));
  if (driver == 0) throw std::runtime_error("no NVIDIA driver is installed");
  if (driver / 1000 < CUDART_VERSION / 1000) {
    throw std::runtime_error("the NVIDIA driver is for CUDA " + std::to_string(driver / 1000) +
                             ", and this is CUDA " + std::to_string(CUDART_VERSION / 1000));
  }
  check(cudaSetDevice(0));
}

}  // namespace cuda_wrappers
}  // namespace samples
