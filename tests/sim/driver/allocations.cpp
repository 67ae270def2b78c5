#include <cstdlib>
#include <cstring>

#include "driver/entry.hpp"
#include "model/graph.hpp"
#include "model/host_work.hpp"
#include "model/schedule.hpp"

namespace kernscope::sim {
namespace {

constexpr std::size_t pitch_alignment = 512;

Place place_for(MemoryKind kind) {
  const Context& context = current_context();
  return {kind, kind == MemoryKind::pinned ? host_device : context.device->ordinal, context.id};
}

void begin_slow_call() {
  spend(hardware::allocation_ns());
  const GpuLock lock = lock_gpu();
  refuse_unsafe_call();
}

void* allocate_slowly(std::size_t bytes, MemoryKind kind) {
  begin_slow_call();
  return allocate(bytes, place_for(kind));
}

// Pinning touches every page, which is why it is slow.
void* allocate_pinned(std::size_t bytes) {
  return std::memset(allocate_slowly(bytes, MemoryKind::pinned), 0, bytes);
}

CUresult release_after_drain(void* address, bool from_host) {
  if (!address) return CUDA_SUCCESS;
  begin_slow_call();
  drain(current_context());
  // A copy of another context may still have bytes to move.
  await_host_work(now());
  std::free(withdraw(address, from_host));
  return CUDA_SUCCESS;
}

}  // namespace

DRIVER_CALL(cuMemAlloc_v2) {
  return give(p.dptr, device_pointer(allocate_slowly(p.bytesize, MemoryKind::device)));
}

DRIVER_CALL(cuMemAllocPitch_v2) {
  give(p.pPitch, (p.WidthInBytes + pitch_alignment - 1) / pitch_alignment * pitch_alignment);
  return give(p.dptr, device_pointer(allocate_slowly(*p.pPitch * p.Height, MemoryKind::device)));
}

DRIVER_CALL(cuMemAllocManaged) {
  return give(p.dptr, device_pointer(allocate_slowly(p.bytesize, MemoryKind::managed)));
}

DRIVER_CALL(cuMemAllocHost_v2) {
  return give(p.pp, allocate_pinned(p.bytesize));
}

DRIVER_CALL(cuMemHostAlloc) {
  return give(p.pp, allocate_pinned(p.bytesize));
}

DRIVER_CALL(cuMemHostRegister_v2) {
  require(p.p && p.bytesize > 0);
  require(bytes_from(p.p) == 0, CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED);
  begin_slow_call();
  adopt(p.p, p.bytesize, place_for(MemoryKind::pinned));
  return CUDA_SUCCESS;
}

DRIVER_CALL(cuMemHostGetDevicePointer_v2) {
  require(locate(p.p).kind == MemoryKind::pinned);
  return give(p.pdptr, device_pointer(p.p));
}

DRIVER_CALL(cuMemFree_v2) {
  return release_after_drain(pointer(p.dptr), false);
}

DRIVER_CALL(cuMemFreeHost) {
  return release_after_drain(p.p, true);
}

DRIVER_CALL(cuMemHostUnregister) {
  return release_after_drain(p.p, true);
}

DRIVER_CALL(cuMemAllocAsync) {
  spend(hardware::latency_ns());
  return give(p.dptr, device_pointer(allocate(p.bytesize, place_for(MemoryKind::device))));
}

DRIVER_CALL(cuMemFreeAsync) {
  spend(hardware::latency_ns());
  GpuLock lock = lock_gpu();
  Stream& stream = find_stream(p.hStream, lock);
  // A graph needs its memory at every launch, so that stays until the context ends.
  if (p.dptr == 0 || capturing(stream)) return CUDA_SUCCESS;
  void* memory = withdraw(pointer(p.dptr), false);
  if (host_work_pending(ready_time(stream))) {
    defer(ready_time(stream), [memory] { std::free(memory); });
  } else {
    std::free(memory);
  }
  return CUDA_SUCCESS;
}

DRIVER_CALL(cuMemPrefetchAsync_v2) {
  require(locate(pointer(p.devPtr), p.count).kind == MemoryKind::managed);
  const bool to_device = p.location.type == CU_MEM_LOCATION_TYPE_DEVICE;
  const int device = to_device ? find_device(p.location.id).ordinal : host_device;
  submit(p.hStream, Prefetch{pointer(p.devPtr), device});
  return CUDA_SUCCESS;
}

// Advice is checked and not followed.
DRIVER_CALL(cuMemAdvise_v2) {
  require(locate(pointer(p.devPtr), p.count).kind == MemoryKind::managed);
  return CUDA_SUCCESS;
}

}  // namespace kernscope::sim
