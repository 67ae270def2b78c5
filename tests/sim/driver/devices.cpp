#include <dlfcn.h>

#include <cstdio>
#include <string>

#include "driver/entry.hpp"
#include "model/gpu.hpp"
#include "model/memory.hpp"

namespace kernscope::sim {
namespace {

int attribute_value(CUdevice_attribute attribute) {
  using namespace hardware;
  switch (attribute) {
    case CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK: return threads_per_block;
    case CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X:
    case CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y:
    case CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z:
      return block_limits[attribute - CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X];
    case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X:
    case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y:
    case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z:
      return grid_limits[attribute - CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X];
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK: return shared_bytes_per_block;
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR:
      return shared_bytes_per_multiprocessor;
    case CU_DEVICE_ATTRIBUTE_WARP_SIZE: return warp_size;
    case CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK:
    case CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR: return registers_per_multiprocessor;
    case CU_DEVICE_ATTRIBUTE_CLOCK_RATE: return clock_khz;
    case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT: return multiprocessors;
    case CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR: return threads_per_multiprocessor;
    case CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR: return blocks_per_multiprocessor;
    // The peak is what a copy within the device reads and writes.
    case CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE: return 1'000'000;
    case CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH: return device_rate * 8;
    case CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE: return cache_bytes;
    case CU_DEVICE_ATTRIBUTE_ASYNC_ENGINE_COUNT: return copy_engines;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR: return capability_major;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR: return capability_minor;
    case CU_DEVICE_ATTRIBUTE_CAN_MAP_HOST_MEMORY:
    case CU_DEVICE_ATTRIBUTE_CONCURRENT_KERNELS:
    case CU_DEVICE_ATTRIBUTE_UNIFIED_ADDRESSING:
    case CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY:
    case CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS:
    case CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH:
    case CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED: return 1;
    default: return 0;
  }
}

// The newest form of a function that the caller's version of CUDA has.
void* find_function(const std::string& name, int cuda_version, bool per_thread) {
  static void* const self = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD);
  const bool changed_in_13 = name == "cuCtxSynchronize" || name == "cuCtxGetDevice";
  if (changed_in_13 && cuda_version < 13000) return dlsym(self, name.c_str());
  if (name == "cuCtxCreate" && cuda_version < 12050) return nullptr;
  for (const char* version : {"_v4", "_v2", ""}) {
    for (const char* twin : {"_ptsz", "_ptds", ""}) {
      if (*twin && !per_thread) continue;
      if (void* found = dlsym(self, (name + version + twin).c_str())) return found;
    }
  }
  return nullptr;
}

}  // namespace

DRIVER_QUERY(cuInit) {
  require(p.Flags == 0);
  return start_driver();
}

DRIVER_QUERY(cuDriverGetVersion) {
  return give(p.driverVersion, CUDA_VERSION);
}

DRIVER_QUERY(cuGetProcAddress_v2) {
  require(p.symbol);
  const bool per_thread = p.flags & CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM;
  void* found = find_function(p.symbol, p.cudaVersion, per_thread);
  if (p.symbolStatus) {
    *p.symbolStatus = found ? CU_GET_PROC_ADDRESS_SUCCESS : CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND;
  }
  return give(p.pfn, found);
}

DRIVER_CALL(cuDeviceGetCount) {
  return give(p.count, gpu().devices.size());
}

DRIVER_CALL(cuDeviceGet) {
  return give(p.device, find_device(p.ordinal).ordinal);
}

DRIVER_CALL(cuDeviceGetName) {
  find_device(p.dev);
  require(p.name && p.len > 0);
  std::snprintf(p.name, p.len, "%s", hardware::name);
  return CUDA_SUCCESS;
}

DRIVER_CALL(cuDeviceGetUuid_v2) {
  return give(p.uuid, find_device(p.dev).uuid);
}

DRIVER_CALL(cuDeviceTotalMem_v2) {
  find_device(p.dev);
  return give(p.bytes, hardware::memory_bytes);
}

DRIVER_CALL(cuDeviceGetAttribute) {
  find_device(p.dev);
  return give(p.pi, attribute_value(p.attrib));
}

DRIVER_CALL(cuDeviceCanAccessPeer) {
  return give(p.canAccessPeer, &find_device(p.dev) != &find_device(p.peerDev));
}

DRIVER_CALL(cuMemGetInfo_v2) {
  give(p.total, hardware::memory_bytes);
  return give(p.free, free_bytes(current_context().device->ordinal));
}

// These two exist for the tool's callbacks alone.
DRIVER_CALL(cuProfilerStart) {
  return CUDA_SUCCESS;
}

DRIVER_CALL(cuProfilerStop) {
  return CUDA_SUCCESS;
}

}  // namespace kernscope::sim
