#include "timers/driver.hpp"

#define KERNSCOPE_QUOTE(name) #name

namespace kernscope::timers {
namespace {

pthread_once_t load_once = PTHREAD_ONCE_INIT;
constinit std::atomic<bool> loaded{false}, given_up{false};
void (*mark_own_work)(int begins) = nullptr;

template <typename Function>
bool find(void* library, const char* name, Function*& function) {
  if (void* found = dlsym(library, name)) function = reinterpret_cast<Function*>(found);
  return function != nullptr;
}

// A phase has begun by now, so NVTX has loaded its tool if there is one.
void find_recorder() {
  const char* path = std::getenv("NVTX_INJECTION64_PATH");
  void* tool = path != nullptr ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD) : nullptr;
  if (tool != nullptr) connect_own_work(tool);
}

void load() {
  find_recorder();
  const Unrecorded unrecorded;
  if (void* library = dlopen("libcuda.so.1", RTLD_LAZY)) {
    // Older drivers have only the first version, which takes the same arguments.
    find(library, "cuEventElapsedTime", driver.cuEventElapsedTime);
#define KERNSCOPE_FIND(name) find(library, KERNSCOPE_QUOTE(name), driver.name)&&
    loaded = KERNSCOPE_DRIVER_FUNCTIONS(KERNSCOPE_FIND) true;
  }
  dlerror();
}

// A null `asked` stands for the current context, of which alone it is safe to ask if it is dead.
Context identified(CUcontext handle, CUcontext asked) {
  Context context{handle};
  const bool alive = handle != nullptr && driver.cuCtxGetId(asked, &context.id) == CUDA_SUCCESS;
  return alive ? context : Context{};
}

CUcontext current_handle() {
  CUcontext handle = nullptr;
  return driver.cuCtxGetCurrent(&handle) == CUDA_SUCCESS ? handle : nullptr;
}

}  // namespace

constinit Driver driver{};

bool has_driver() {
  if (given_up) return false;
  pthread_once(&load_once, load);
  return loaded;
}

void give_up_driver() {
  given_up = true;
}

bool is_recorded() {
  return mark_own_work != nullptr;
}

void connect_own_work(void* tool) {
  find(tool, "kernscope_trace_own_work", mark_own_work);
}

Unrecorded::Unrecorded() {
  if (is_recorded()) mark_own_work(1);
}

Unrecorded::~Unrecorded() {
  if (is_recorded()) mark_own_work(0);
}

Context current_context() {
  return identified(current_handle(), nullptr);
}

Context context_of(CUstream stream) {
  if (is_default(stream)) return current_context();
  CUcontext handle = nullptr;
  if (driver.cuStreamGetCtx(stream, &handle) != CUDA_SUCCESS) return {};
  return identified(handle, handle);
}

bool has_primary_context(CUdevice device) {
  unsigned flags = 0;
  int active = 0;
  return driver.cuDevicePrimaryCtxGetState(device, &flags, &active) == CUDA_SUCCESS && active != 0;
}

Context primary_context(CUdevice device) {
  CUcontext handle = nullptr;
  // Retaining one that is not active would create it.
  if (!has_primary_context(device)) return {};
  if (driver.cuDevicePrimaryCtxRetain(&handle, device) != CUDA_SUCCESS) return {};
  const Context context = identified(handle, handle);
  driver.cuDevicePrimaryCtxRelease(device);
  return context;
}

Entered::Entered(const Context& context)
    : pushed_(current_handle() != context.handle &&
              driver.cuCtxPushCurrent(context.handle) == CUDA_SUCCESS) {}

Entered::~Entered() {
  CUcontext popped = nullptr;
  if (pushed_) driver.cuCtxPopCurrent(&popped);
}

bool is_captured(CUstream stream) {
  CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
  const CUresult result = driver.cuStreamIsCapturing(stream, &status);
  return result == CUDA_ERROR_STREAM_CAPTURE_IMPLICIT ||
         (result == CUDA_SUCCESS && status != CU_STREAM_CAPTURE_STATUS_NONE);
}

CUresult elapsed_ns(CUevent start, CUevent stop, double& ns) {
  float ms = 0;
  const CUresult result = driver.cuEventElapsedTime(&ms, start, stop);
  ns = static_cast<double>(ms) * 1e6;
  return result;
}

int device_attribute(CUdevice_attribute which) {
  CUdevice device = 0;
  int value = 0;
  const bool known = driver.cuCtxGetDevice(&device) == CUDA_SUCCESS &&
                     driver.cuDeviceGetAttribute(&value, which, device) == CUDA_SUCCESS;
  return known ? value : 0;
}

double peak_bandwidth() {
  // Memory moves data on both edges of its clock.
  const double transfers_per_second = 2e3 * device_attribute(CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE);
  const int bits = device_attribute(CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH);
  return transfers_per_second * bits > 0 ? transfers_per_second * bits / 8 : not_measured;
}

}  // namespace kernscope::timers
