#include "runtime/entry.hpp"

#include "driver/start.hpp"
#include "model/gpu.hpp"

namespace kernscope::sim {

constinit thread_local cudaError_t last_error = cudaSuccess;

CUcontext primary_context(int device) {
  // The runtime's own hold keeps the context alive when a library releases it.
  thread_local std::uint64_t held = 0;
  CUcontext context = find_device(device).primary;
  const std::uint64_t bit = std::uint64_t{1} << device;
  if (context->id == 0 || (held & bit) == 0) check(cuDevicePrimaryCtxRetain(&context, device));
  held |= bit;
  return context;
}

void ensure_context() {
  const Context* current = this_thread.context;
  if (current && current->id != 0) return;
  check(cuCtxSetCurrent(primary_context(current ? current->device->ordinal : 0)));
}

cudaError_t run_runtime_call(const ApiCall& call) {
  // The driver starts before the call is announced, so a tool that it injects sees the whole call.
  CUresult result = start_driver();
  if (result == CUDA_SUCCESS) result = run_traced(call);
  const auto error = static_cast<cudaError_t>(result);
  if (call.function.id == CUPTI_RUNTIME_TRACE_CBID_cudaGetLastError_v3020) {
    last_error = cudaSuccess;
  } else if (error != cudaSuccess && error != cudaErrorNotReady) {
    last_error = error;
  }
  return error;
}

}  // namespace kernscope::sim
