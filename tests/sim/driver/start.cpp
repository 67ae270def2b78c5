#include "driver/start.hpp"

#include <dlfcn.h>
#include <pthread.h>

#include <cstdlib>

#include "model/failure.hpp"
#include "model/gpu.hpp"
#include "tracing/buffers.hpp"
#include "tracing/records.hpp"
#include "tracing/subscriber.hpp"

namespace kernscope::sim {
namespace {

std::atomic<CUresult> status = CUDA_ERROR_NOT_INITIALIZED;

void inject() {
  const char* path = std::getenv("CUDA_INJECTION64_PATH");
  void* library = path && *path ? dlopen(path, RTLD_NOW) : nullptr;
  void* entry = library ? dlsym(library, "InitializeInjection") : nullptr;
  if (!entry) return;
  this_thread.injecting = true;
  reinterpret_cast<int (*)()>(entry)();
  this_thread.injecting = false;
}

void disable_in_child() {
  status = CUDA_ERROR_NOT_INITIALIZED;
  forget_helper_after_fork();
}

void tear_down() {
  if (status != CUDA_SUCCESS) return;
  for (const Device& device : gpu().devices) {
    if (device.primary->id == 0) continue;
    announce_resource(CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING, device.primary);
  }
  status = CUDA_ERROR_DEINITIALIZED;
}

void start_once() {
  // Exit handlers run in reverse order, so this decides whether the tool's finds CUDA alive.
  if (!settings().early_teardown) std::atexit(tear_down);
  inject();
  if (settings().early_teardown) std::atexit(tear_down);
  spend(hardware::driver_start_ns);
  discover_devices();
  pthread_atfork(nullptr, nullptr, disable_in_child);
  status = gpu().devices.empty() ? CUDA_ERROR_NO_DEVICE : CUDA_SUCCESS;
  if (status != CUDA_SUCCESS) return;
  for (const Device& device : gpu().devices) record_device(device);
  announce_resource(CUPTI_CBID_RESOURCE_CU_INIT_FINISHED, nullptr);
}

}  // namespace

CUresult start_driver() {
  if (this_thread.injecting || this_thread.in_callback != InCallback::none) return status;
  static std::once_flag started;
  std::call_once(started, start_once);
  return status;
}

CUresult driver_status() {
  return status;
}

void require_driver() {
  check(status);
}

}  // namespace kernscope::sim
