// Uses the driver API alone, and loads the driver by hand, as Triton, CUDA.jl and a static cudart
// do.

#include "driver.hpp"

namespace {

constexpr char ptx[] = R"(
.version 6.0
.target sm_50
.address_size 64
.visible .entry from_ptx() { ret; }
)";

}  // namespace

int main() {
  CUcontext context = nullptr;
  CUmodule module = nullptr;
  CUfunction kernel = nullptr;
  CUstream stream = nullptr;
  CUdeviceptr memory = 0;
  CALL(cuInit, 0);
  // Two contexts in turn on one device; the second is never destroyed.
  for (int round = 0; round < 2; ++round) {
    if (context != nullptr) CALL(cuCtxDestroy, context);
    CALL(cuCtxCreate, &context, nullptr, 0, 0);
    CALL(cuModuleLoadData, &module, ptx);
    CALL(cuModuleGetFunction, &kernel, module, "from_ptx");
    CALL(cuStreamCreate, &stream, CU_STREAM_NON_BLOCKING);
    CALL(cuMemAlloc, &memory, 4000);
    CALL(cuMemsetD32Async, memory, 7, 1000, stream);
    CALL(cuLaunchKernel, kernel, 3, 1, 1, 64, 1, 1, 0, stream, nullptr, nullptr);
    CALL(cuStreamSynchronize, stream);
    int value = 0;
    CALL(cuMemcpyDtoH, &value, memory, sizeof value);
    if (value != 7) return 3;
  }
}
