#include "timers/rig.hpp"

namespace kernscope::timers {
namespace {

constexpr char hold_ptx[] = R"(
.version 6.0
.target sm_50
.address_size 64
.visible .entry kernscope_spin_until_released(.param .u64 limit_ns, .param .u64 released) {
  .reg .u64 %limit, %address, %start, %spent;
  .reg .u32 %word;
  .reg .pred %held;
  ld.param.u64 %limit, [limit_ns];
  ld.param.u64 %address, [released];
  mov.u64 %start, %globaltimer;
again:
  ld.volatile.u32 %word, [%address];
  mov.u64 %spent, %globaltimer;
  sub.u64 %spent, %spent, %start;
  setp.eq.u32 %held, %word, 0;
  setp.lt.and.u64 %held, %spent, %limit, %held;
  @%held bra again;
  ret;
}
)";

void set_word(void* word, std::uint32_t value) {
  if (word != nullptr) std::atomic_ref(*static_cast<std::uint32_t*>(word)).store(value);
}

}  // namespace

Rig::Rig(const Context& context, CUstream stream, bool cold_l2, bool wants_hold)
    : context_(context), stream_(stream) {
  const Unrecorded unrecorded;
  const Entered entered(context_);
  const Relaxed relaxed;
  check(driver.cuEventCreate(&start_, CU_EVENT_DEFAULT));
  check(driver.cuEventCreate(&stop_, CU_EVENT_DEFAULT));
  peak_ = peak_bandwidth();
  if (cold_l2) cache_bytes_ = device_attribute(CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE);
  if (cache_bytes_ > 0) check(driver.cuMemAlloc(&cache_filler_, cache_bytes_));
  if (wants_hold) load_hold();
}

Rig::~Rig() {
  if (context_of(stream_) != context_) return;
  const Unrecorded unrecorded;
  const Entered entered(context_);
  const Relaxed relaxed;
  if (start_ != nullptr) driver.cuEventDestroy(start_);
  if (stop_ != nullptr) driver.cuEventDestroy(stop_);
  if (module_ != nullptr) driver.cuModuleUnload(module_);
  if (released_ != nullptr) driver.cuMemFreeHost(released_);
  if (cache_filler_ != 0) driver.cuMemFree(cache_filler_);
}

bool Rig::check(CUresult result) {
  if (error_ == CUDA_SUCCESS) error_ = result;
  return error_ == CUDA_SUCCESS;
}

// The timed function may have reset the device, or left another one current.
bool Rig::is_usable() {
  return check(context_of(stream_) == context_ ? CUDA_SUCCESS : CUDA_ERROR_INVALID_CONTEXT);
}

void Rig::load_hold() {
  const bool loaded =
      driver.cuMemHostAlloc(&released_, sizeof(std::uint32_t), CU_MEMHOSTALLOC_DEVICEMAP) ==
          CUDA_SUCCESS &&
      driver.cuMemHostGetDevicePointer(&released_on_device_, released_, 0) == CUDA_SUCCESS &&
      driver.cuModuleLoadData(&module_, hold_ptx) == CUDA_SUCCESS &&
      driver.cuModuleGetFunction(&hold_, module_, "kernscope_spin_until_released") == CUDA_SUCCESS;
  if (!loaded) hold_ = nullptr;
}

void Rig::start(std::uint64_t hold_ns) {
  if (!is_usable()) return;
  const Entered entered(context_);
  const Relaxed relaxed;
  if (is_captured(stream_) && !check(CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED)) return;
  if (cache_filler_ != 0) {
    // A fill that is still running would hide launch latency in some samples and not in others.
    check(driver.cuMemsetD8Async(cache_filler_, 0, cache_bytes_, stream_));
    if (check(driver.cuEventRecord(stop_, stream_))) check(driver.cuEventSynchronize(stop_));
  }
  if (hold_ns > 0) {
    set_word(released_, 0);
    void* arguments[] = {&hold_ns, &released_on_device_};
    check(driver.cuLaunchKernel(hold_, 1, 1, 1, 1, 1, 1, 0, stream_, arguments, nullptr));
  }
  const Unrecorded unrecorded;
  if (!check(driver.cuEventRecord(start_, stream_))) set_word(released_, 1);
}

Rig::Lap Rig::stop() {
  Lap lap;
  if (!is_usable()) return lap;
  const Entered entered(context_);
  const Relaxed relaxed;
  if (check(is_captured(stream_) ? CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED : CUDA_SUCCESS)) {
    check(driver.cuEventRecord(stop_, stream_));
    const Unrecorded unrecorded;
    lap.held_throughout = driver.cuEventQuery(start_) == CUDA_ERROR_NOT_READY;
  }
  set_word(released_, 1);
  if (error_ != CUDA_SUCCESS || !check(driver.cuEventSynchronize(stop_))) return lap;
  const Unrecorded unrecorded;
  check(elapsed_ns(start_, stop_, lap.gpu_ns));
  return lap;
}

}  // namespace kernscope::timers
