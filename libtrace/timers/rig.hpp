// What a benchmark needs on the GPU: two events, a kernel that holds the stream while work is
// enqueued behind it, and a buffer to overwrite the L2 cache with.
#pragma once

#include "timers/driver.hpp"

namespace kernscope::timers {

class Rig {
 public:
  /// Check error() afterwards. If the holding kernel cannot be had, it does without.
  Rig(const Context& context, CUstream stream, bool cold_l2, bool wants_hold);
  Rig(const Rig&) = delete;
  ~Rig();

  /// The first one. Once there is one, start() and stop() do nothing.
  CUresult error() const { return error_; }
  bool can_hold() const { return hold_ != nullptr; }
  double peak_bytes_per_second() const { return peak_; }

  /// Holds the stream until stop(), but no longer than `hold_ns`; at 0 it does not.
  void start(std::uint64_t hold_ns);

  struct Lap {
    double gpu_ns = not_measured;
    bool held_throughout = false;
  };

  /// Releases the stream, and waits for it.
  Lap stop();

 private:
  bool check(CUresult result);
  bool is_usable();
  void load_hold();

  Context context_;
  CUstream stream_;
  CUresult error_ = CUDA_SUCCESS;
  CUevent start_ = nullptr, stop_ = nullptr;
  CUmodule module_ = nullptr;
  CUfunction hold_ = nullptr;
  void* released_ = nullptr;  // A word of pinned memory.
  CUdeviceptr released_on_device_ = 0, cache_filler_ = 0;
  std::size_t cache_bytes_ = 0;
  double peak_ = not_measured;
};

}  // namespace kernscope::timers
