// Brings the tracing library into a process that is already running, such as a notebook's kernel.
#include "kernscope/layers.h"
#include "timers/driver.hpp"
#include "timers/phases.hpp"
#include "timers/pool.hpp"

using namespace kernscope::timers;

namespace {

void* recorder = nullptr;

void call(const char* name) {
  if (void* function = dlsym(recorder, name)) reinterpret_cast<void (*)()>(function)();
}

bool has_started_cuda() {
  CUcontext context = nullptr;
  return has_driver() && driver.cuCtxGetCurrent(&context) == CUDA_SUCCESS;
}

void wait_for(const Context& context) {
  void* library = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
  void* synchronize = library != nullptr ? dlsym(library, "cuCtxSynchronize") : nullptr;
  if (!context || synchronize == nullptr) return;
  const auto enter = [&] {
    const Unrecorded unrecorded;
    return Entered(context);
  };
  const Entered entered = enter();
  reinterpret_cast<CUresult (*)()>(synchronize)();
}

// The current one, and then each primary one.
void for_each_context(auto visit) {
  if (!has_started_cuda()) return;
  const Context current = current_context();
  if (current) visit(current);
  for (CUdevice device = 0;; ++device) {
    Context primary;
    {
      const Unrecorded unrecorded;
      unsigned flags = 0;
      int active = 0;
      if (driver.cuDevicePrimaryCtxGetState(device, &flags, &active) != CUDA_SUCCESS) return;
      primary = primary_context(device);
    }
    if (primary && primary != current) visit(primary);
  }
}

}  // namespace

int kernscope_has_context() {
  const Unnoticed unnoticed;
  if (!has_driver()) return 0;
  if (current_context()) return 1;
  bool found = false;
  for_each_context([&](const Context&) { found = true; });
  return found ? 1 : 0;
}

const char* kernscope_recorder_attach(const char* library) {
  const Unnoticed unnoticed;
  if (recorder == nullptr) {
    recorder = dlopen(library, RTLD_NOW);
    if (recorder == nullptr) return dlerror();
    if (!connect_phases(recorder)) return "the tracing library cannot join the recording";
    connect_own_work(recorder);
    call("kernscope_trace_watch_python");
  }
  // Work from before must not count as this capture's.
  for_each_context(wait_for);
  // Until CUDA has started, the driver will call on the library by itself.
  if (has_started_cuda()) call("kernscope_trace_join_cuda");
  return nullptr;
}

void kernscope_recorder_flush() {
  if (recorder == nullptr) return;
  const Unnoticed unnoticed;
  for_each_context(wait_for);
  call("kernscope_trace_flush");
}
