#include "model/memory.hpp"
#include "runtime/entry.hpp"

namespace kernscope::sim {
namespace {

// Unlike the driver, the runtime answers a request for no bytes with null.
template <typename Allocate>
CUresult allocate_with(void** result, std::size_t bytes, Allocate allocate) {
  require(result);
  CUdeviceptr address = 0;
  if (bytes > 0) check(allocate(&address));
  return give(result, pointer(address));
}

CUmemLocation driver_location(cudaMemLocation location) {
  return {static_cast<CUmemLocationType>(location.type), location.id};
}

cudaMemoryType type_of(MemoryKind kind) {
  switch (kind) {
    case MemoryKind::pinned: return cudaMemoryTypeHost;
    case MemoryKind::device: return cudaMemoryTypeDevice;
    case MemoryKind::managed: return cudaMemoryTypeManaged;
    default: return cudaMemoryTypeUnregistered;
  }
}

}  // namespace

RUNTIME_CALL(cudaMalloc_v3020) {
  return allocate_with(p.devPtr, p.size, [&](auto* to) { return cuMemAlloc(to, p.size); });
}

RUNTIME_CALL(cudaMallocPitch_v3020) {
  return allocate_with(p.devPtr, p.width * p.height, [&](auto* to) {
    return cuMemAllocPitch(to, p.pitch, p.width, p.height, 4);
  });
}

RUNTIME_CALL(cudaMallocManaged_v6000) {
  return allocate_with(p.devPtr, p.size,
                       [&](auto* to) { return cuMemAllocManaged(to, p.size, p.flags); });
}

RUNTIME_CALL(cudaMallocAsync_v11020) {
  return allocate_with(p.devPtr, p.size,
                       [&](auto* to) { return cuMemAllocAsync(to, p.size, p.hStream); });
}

RUNTIME_CALL(cudaMallocHost_v3020) {
  return p.size > 0 ? cuMemHostAlloc(p.ptr, p.size, 0) : give(p.ptr, nullptr);
}

RUNTIME_CALL(cudaHostAlloc_v3020) {
  return p.size > 0 ? cuMemHostAlloc(p.pHost, p.size, p.flags) : give(p.pHost, nullptr);
}

RUNTIME_CALL(cudaHostRegister_v4000) {
  return cuMemHostRegister(p.ptr, p.size, p.flags);
}

RUNTIME_CALL(cudaHostUnregister_v4000) {
  return cuMemHostUnregister(p.ptr);
}

RUNTIME_CALL(cudaHostGetDevicePointer_v3020) {
  CUdeviceptr address = 0;
  check(cuMemHostGetDevicePointer(&address, p.pHost, p.flags));
  return give(p.pDevice, pointer(address));
}

RUNTIME_CALL(cudaFree_v3020) {
  return p.devPtr ? cuMemFree(device_pointer(p.devPtr)) : CUDA_SUCCESS;
}

RUNTIME_CALL(cudaFreeAsync_v11020) {
  return cuMemFreeAsync(device_pointer(p.devPtr), p.hStream);
}

RUNTIME_CALL(cudaFreeHost_v3020) {
  return cuMemFreeHost(p.ptr);
}

RUNTIME_CALL(cudaMemPrefetchAsync_v12020) {
  return cuMemPrefetchAsync(device_pointer(p.devPtr), p.count, driver_location(p.location), p.flags,
                            p.stream);
}

RUNTIME_CALL(cudaMemAdvise_v12020) {
  return cuMemAdvise(device_pointer(p.devPtr), p.count, static_cast<CUmem_advise>(p.advice),
                     driver_location(p.location));
}

RUNTIME_CALL(cudaPointerGetAttributes_v4000) {
  const Place place = locate(p.ptr);
  void* address = const_cast<void*>(p.ptr);
  return give(p.attributes,
              cudaPointerAttributes{type_of(place.kind), place.device,
                                    place.kind == MemoryKind::pageable ? nullptr : address,
                                    place.kind == MemoryKind::device ? nullptr : address});
}

}  // namespace kernscope::sim
