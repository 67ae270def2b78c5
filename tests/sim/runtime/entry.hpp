// A runtime function is written as a handler of its CUPTI parameter struct, `p`, and does its work
// through the driver's exported functions, so that callbacks nest as the real ones do.
#pragma once

#include "model/failure.hpp"
#include "model/kernel.hpp"
#include "model/thread.hpp"
#include "tracing/api_call.hpp"

/// Runs with a context, which is made on first use.
#define RUNTIME_CALL(name) CUresult handle_##name([[maybe_unused]] const name##_params& p)

/// Needs the driver, but no context.
#define RUNTIME_QUERY(name) CUresult handle_##name([[maybe_unused]] const name##_params& p)

namespace kernscope::sim {

using cudaDeviceReset_v3020_params = NoParams;
using cudaDeviceSynchronize_v3020_params = NoParams;
using cudaGetLastError_v3020_params = NoParams;
using cudaPeekAtLastError_v3020_params = NoParams;
using cudaProfilerStart_v4000_params = NoParams;
using cudaProfilerStop_v4000_params = NoParams;

extern constinit thread_local cudaError_t last_error;

/// The kernel that a host stub launches, or null.
Kernel* find_kernel(const void* stub);

/// Starts it if need be.
CUcontext primary_context(int device);

void ensure_context();

cudaError_t run_runtime_call(const ApiCall& call);

template <auto handler, bool needs_context, typename Params>
cudaError_t runtime_entry(const ApiFunction& function, const Params& params) {
  const char* kernel_name = nullptr;
  if constexpr (requires { params.args; }) {
    if (const Kernel* kernel = find_kernel(params.func)) kernel_name = kernel->name.c_str();
  }
  constexpr auto prepare = needs_context ? ensure_context : no_preparation;
  return run_runtime_call(bind_call<prepare, handler>(function, params, kernel_name));
}

}  // namespace kernscope::sim
