// The CUDA driver, loaded at run time. Its calls start nothing by themselves, and unlike the
// runtime's they leave the program's last error alone.
#pragma once

#include <cuda.h>

#include "timers/basics.hpp"

// cuda.h turns some of these names into those of their current versions.
// clang-format off
#define KERNSCOPE_DRIVER_FUNCTIONS(X) \
  X(cuCtxGetCurrent)                  \
  X(cuCtxGetDevice)                   \
  X(cuCtxGetId)                       \
  X(cuCtxPopCurrent)                  \
  X(cuCtxPushCurrent)                 \
  X(cuDeviceGetAttribute)             \
  X(cuDevicePrimaryCtxGetState)       \
  X(cuDevicePrimaryCtxRelease)        \
  X(cuDevicePrimaryCtxRetain)         \
  X(cuEventCreate)                    \
  X(cuEventDestroy)                   \
  X(cuEventElapsedTime)               \
  X(cuEventQuery)                     \
  X(cuEventRecord)                    \
  X(cuEventSynchronize)               \
  X(cuLaunchKernel)                   \
  X(cuMemAlloc)                       \
  X(cuMemFree)                        \
  X(cuMemFreeHost)                    \
  X(cuMemHostAlloc)                   \
  X(cuMemHostGetDevicePointer)        \
  X(cuMemsetD8Async)                  \
  X(cuModuleGetFunction)              \
  X(cuModuleLoadData)                 \
  X(cuModuleUnload)                   \
  X(cuStreamCreate)                   \
  X(cuStreamGetCtx)                   \
  X(cuStreamIsCapturing)              \
  X(cuThreadExchangeStreamCaptureMode)
// clang-format on

namespace kernscope::timers {

struct Driver {
#define KERNSCOPE_DECLARE(name) decltype(&::name) name;  // NOLINT(bugprone-macro-parentheses)
  KERNSCOPE_DRIVER_FUNCTIONS(KERNSCOPE_DECLARE)
#undef KERNSCOPE_DECLARE
};

/// Only for use after has_driver() has said yes.
extern constinit Driver driver;

/// Loads it on first use.
bool has_driver();

/// For good: at exit, and in the forked child of a process that has used CUDA.
void give_up_driver();

/// Whether kernscope is recording this process.
bool is_recorded();

/// Makes that so, if the library is kernscope's.
void connect_own_work(void* tool);

/// While it lives, this thread's CUDA calls cannot spoil any thread's capture by being unsafe.
class Relaxed {
 public:
  Relaxed() : exchanged_(driver.cuThreadExchangeStreamCaptureMode(&mode_) == CUDA_SUCCESS) {}
  Relaxed(const Relaxed&) = delete;
  ~Relaxed() {
    if (exchanged_) driver.cuThreadExchangeStreamCaptureMode(&mode_);
  }

 private:
  CUstreamCaptureMode mode_ = CU_STREAM_CAPTURE_MODE_RELAXED;
  bool exchanged_;
};

/// While it lives, a recording shows profiler overhead in place of this thread's CUDA calls. It
/// does not nest, and is not for launches or waits, which the analysis has to know of.
class Unrecorded {
 public:
  Unrecorded();
  Unrecorded(const Unrecorded&) = delete;
  ~Unrecorded();
};

/// Handles are reused, even by a device reset, so it is the id that tells contexts apart.
struct Context {
  CUcontext handle = nullptr;
  unsigned long long id = 0;

  explicit operator bool() const { return handle != nullptr; }
  bool operator==(const Context&) const = default;
};

inline bool is_default(CUstream stream) {
  return stream == nullptr || stream == CU_STREAM_LEGACY || stream == CU_STREAM_PER_THREAD;
}

/// These give no context where there is no live one.
Context current_context();
Context context_of(CUstream stream);
Context primary_context(CUdevice device);

bool has_primary_context(CUdevice device);

/// Makes a live context current for a while.
class Entered {
 public:
  explicit Entered(const Context& context);
  Entered(const Entered&) = delete;
  ~Entered();

 private:
  bool pushed_ = false;
};

/// Whether an event on the stream would enter a graph, or spoil the capture of another stream.
bool is_captured(CUstream stream);

/// Of the current context's device; 0 if it is not known.
int device_attribute(CUdevice_attribute which);

/// Of that device's memory, in bytes a second; NaN if it is not known.
double peak_bandwidth();

/// Both events must have been reached.
CUresult elapsed_ns(CUevent start, CUevent stop, double& ns);

}  // namespace kernscope::timers
