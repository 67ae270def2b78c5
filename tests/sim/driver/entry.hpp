// A driver function is written as a handler of its CUPTI parameter struct, `p`. The build generates
// the exported function round it (generate/entry_points.cmake).
#pragma once

#include "driver/start.hpp"
#include "model/failure.hpp"
#include "model/kernel.hpp"
#include "model/thread.hpp"
#include "tracing/api_call.hpp"

/// Fails unless cuInit has succeeded.
#define DRIVER_CALL(name) CUresult handle_##name([[maybe_unused]] const name##_params& p)

/// Works before cuInit too.
#define DRIVER_QUERY(name) CUresult handle_##name([[maybe_unused]] const name##_params& p)

namespace kernscope::sim {

using cuCtxSynchronize_params = NoParams;
using cuProfilerStart_params = NoParams;
using cuProfilerStop_params = NoParams;

template <auto handler, bool needs_driver, typename Params>
CUresult driver_entry(const ApiFunction& function, const Params& params) {
  const char* kernel_name = nullptr;
  if constexpr (requires { params.kernelParams; }) {
    if (params.f) kernel_name = params.f->name.c_str();
  }
  constexpr auto prepare = needs_driver ? require_driver : no_preparation;
  return run_traced(bind_call<prepare, handler>(function, params, kernel_name));
}

}  // namespace kernscope::sim
