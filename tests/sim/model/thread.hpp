#pragma once

#include <cuda.h>

#include <cstdint>

namespace kernscope::sim {

/// The host function that stands in for a kernel's code.
struct KernelBody {
  void (*run)(void*) = nullptr;
  void* context = nullptr;
};

enum class InCallback : std::uint8_t { none, api, other };

struct ThreadState {
  CUcontext context = nullptr;
  CUstreamCaptureMode capture_mode = CU_STREAM_CAPTURE_MODE_GLOBAL;
  KernelBody next_kernel;
  int call_depth = 0;
  std::uint32_t correlation = 0;   // Of the outermost call in progress.
  bool per_thread_stream = false;  // In a call whose stream 0 is the thread's own.
  bool injecting = false;
  InCallback in_callback = InCallback::none;
};

extern constinit thread_local ThreadState this_thread;

/// Runs a helper until the process ends. The program's signals never reach it.
void start_helper_thread(void (*run)());

/// The one object of a type. It is never destroyed, since calls go on during exit.
template <typename State>
State& immortal() {
  static State& state = *new State;
  return state;
}

}  // namespace kernscope::sim
