// A handle takes its share of the device. The bytes themselves belong to the reserved addresses.
#include <sys/mman.h>

#include <cstdlib>
#include <map>
#include <memory>
#include <mutex>

#include "driver/entry.hpp"
#include "model/gpu.hpp"
#include "model/hardware.hpp"
#include "model/memory.hpp"

namespace kernscope::sim {
namespace {

constexpr std::size_t granularity = 2 << 20;

struct VirtualMemory {
  std::mutex mutex;
  std::map<CUmemGenericAllocationHandle, std::shared_ptr<void>> handles;
  std::map<CUdeviceptr, std::shared_ptr<void>> mappings;
};

VirtualMemory& table() {
  return immortal<VirtualMemory>();
}

bool is_whole(std::size_t bytes) {
  return bytes > 0 && bytes % granularity == 0;
}

}  // namespace

DRIVER_CALL(cuMemGetAllocationGranularity) {
  return give(p.granularity, granularity);
}

DRIVER_CALL(cuMemAddressReserve) {
  require(p.ptr && is_whole(p.size));
  void* start = mmap(nullptr, p.size, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  require(start != MAP_FAILED, CUDA_ERROR_OUT_OF_MEMORY);
  return give(p.ptr, device_pointer(start));
}

DRIVER_CALL(cuMemAddressFree) {
  require(munmap(pointer(p.ptr), p.size) == 0);
  return CUDA_SUCCESS;
}

DRIVER_CALL(cuMemCreate) {
  require(p.handle && p.prop && is_whole(p.size) &&
          p.prop->location.type == CU_MEM_LOCATION_TYPE_DEVICE);
  spend(hardware::allocation_ns());
  const std::shared_ptr<void> memory(
      allocate(p.size, {MemoryKind::device, find_device(p.prop->location.id).ordinal}),
      [](void* start) { std::free(withdraw(start, false)); });
  const std::lock_guard lock(table().mutex);
  // The lowest that is free, so that a released handle comes back while its memory is still mapped.
  CUmemGenericAllocationHandle handle = 1;
  while (!table().handles.try_emplace(handle, memory).second) ++handle;
  return give(p.handle, handle);
}

DRIVER_CALL(cuMemRelease) {
  const std::lock_guard lock(table().mutex);
  require(table().handles.erase(p.handle) == 1);
  return CUDA_SUCCESS;
}

DRIVER_CALL(cuMemMap) {
  const std::lock_guard lock(table().mutex);
  const auto memory = table().handles.find(p.handle);
  require(memory != table().handles.end() && p.offset == 0 &&
          p.size == bytes_from(memory->second.get()) && !table().mappings.contains(p.ptr));
  table().mappings[p.ptr] = memory->second;
  adopt(pointer(p.ptr), p.size, locate(memory->second.get()));
  return CUDA_SUCCESS;
}

DRIVER_CALL(cuMemSetAccess) {
  require(bytes_from(pointer(p.ptr)) > 0);
  return CUDA_SUCCESS;
}

DRIVER_CALL(cuMemUnmap) {
  const std::lock_guard lock(table().mutex);
  auto& mappings = table().mappings;
  require(mappings.contains(p.ptr));
  for (auto one = mappings.find(p.ptr); one != mappings.end() && one->first < p.ptr + p.size;
       one = mappings.erase(one)) {
    std::free(withdraw(pointer(one->first), false));
  }
  return CUDA_SUCCESS;
}

}  // namespace kernscope::sim
