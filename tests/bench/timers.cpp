// What a phase, a note and a timer cost, beside bare NVTX and bare events. Run it by itself for the
// cost with no tool, under kernscope for the recorded cost, and with a driver for timers with
// events.

#include <benchmark/benchmark.h>
#include <cuda.h>
#include <dlfcn.h>
#include <nvtx3/nvToolsExt.h>

#include <kernscope/kernscope.hpp>

namespace {

template <typename Body>
void repeat(benchmark::State& state, Body body) {
  for ([[maybe_unused]] auto round : state) body();
}

void nvtx_range(benchmark::State& state) {
  repeat(state, [] {
    nvtxRangePushA("gather");
    nvtxRangePop();
  });
}

void phase(benchmark::State& state) {
  repeat(state, [] { const kernscope::Phase scope{"gather"}; });
}

void nvtx_mark(benchmark::State& state) {
  repeat(state, [] { nvtxMarkA("frontier"); });
}

void note(benchmark::State& state) {
  repeat(state, [] { kernscope::note("frontier", 42); });
}

void timer_on_host(benchmark::State& state) {
  kernscope::print_timers_at_exit(false);
  repeat(state, [] { const kernscope::Timer scope{"relax"}; });
}

template <typename Function>
Function* driver_function(const char* name) {
  static void* const driver = dlopen("libcuda.so.1", RTLD_LAZY);
  return reinterpret_cast<Function*>(driver != nullptr ? dlsym(driver, name) : nullptr);
}

#define DRIVER(name) driver_function<decltype(name)>(#name)

bool start_cuda(benchmark::State& state) {
  CUcontext context = nullptr;
  const bool started = DRIVER(cuInit) != nullptr && DRIVER(cuInit)(0) == CUDA_SUCCESS &&
                       DRIVER(cuDevicePrimaryCtxRetain)(&context, 0) == CUDA_SUCCESS &&
                       DRIVER(cuCtxSetCurrent)(context) == CUDA_SUCCESS;
  if (!started) state.SkipWithError("no GPU");
  return started;
}

// The least that any timer with events does: two records, a query and a reading.
void bare_events(benchmark::State& state) {
  if (!start_cuda(state)) return;
  CUevent start = nullptr, stop = nullptr;
  for (CUevent* event : {&start, &stop}) DRIVER(cuEventCreate)(event, CU_EVENT_DEFAULT);
  const auto record = DRIVER(cuEventRecord);
  const auto query = DRIVER(cuEventQuery);
  const auto elapsed = DRIVER(cuEventElapsedTime_v2);
  float ms = 0;
  repeat(state, [&] {
    record(start, nullptr);
    record(stop, nullptr);
    query(stop);
    elapsed(&ms, start, stop);
  });
}

void timer_with_events(benchmark::State& state) {
  if (start_cuda(state)) timer_on_host(state);
}

BENCHMARK(nvtx_range)->Name("timers/nvtx_range");
BENCHMARK(phase)->Name("timers/phase");
BENCHMARK(nvtx_mark)->Name("timers/nvtx_mark");
BENCHMARK(note)->Name("timers/note");
BENCHMARK(timer_on_host)->Name("timers/timer_on_host");
BENCHMARK(bare_events)->Name("timers/bare_events");
BENCHMARK(timer_with_events)->Name("timers/timer_with_events");

}  // namespace
