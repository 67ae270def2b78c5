#include <cudaProfiler.h>

#include <algorithm>
#include <cstring>

#include "driver/errors.hpp"
#include "model/gpu.hpp"
#include "runtime/entry.hpp"

namespace kernscope::sim {
namespace {

cudaDeviceProp properties_of(const Device& device) {
  using namespace hardware;
  cudaDeviceProp properties{};
  std::memcpy(properties.name, name, sizeof name);
  properties.uuid = device.uuid;
  properties.totalGlobalMem = memory_bytes;
  properties.sharedMemPerBlock = shared_bytes_per_block;
  properties.sharedMemPerMultiprocessor = shared_bytes_per_multiprocessor;
  properties.regsPerBlock = properties.regsPerMultiprocessor = registers_per_multiprocessor;
  properties.warpSize = warp_size;
  properties.maxThreadsPerBlock = threads_per_block;
  std::copy_n(block_limits, 3, properties.maxThreadsDim);
  std::copy_n(grid_limits, 3, properties.maxGridSize);
  properties.major = capability_major;
  properties.minor = capability_minor;
  properties.multiProcessorCount = multiprocessors;
  properties.maxThreadsPerMultiProcessor = threads_per_multiprocessor;
  properties.maxBlocksPerMultiProcessor = blocks_per_multiprocessor;
  properties.l2CacheSize = cache_bytes;
  properties.asyncEngineCount = copy_engines;
  properties.canMapHostMemory = properties.concurrentKernels = properties.unifiedAddressing = 1;
  properties.managedMemory = properties.concurrentManagedAccess = 1;
  properties.cooperativeLaunch = properties.memoryPoolsSupported = 1;
  return properties;
}

int current_device() {
  return this_thread.context ? this_thread.context->device->ordinal : 0;
}

const char* describe(cudaError_t code, const char* ErrorText::*field) {
  const ErrorText* error = find_error(code);
  return error ? error->*field : "unrecognized error code";
}

}  // namespace

RUNTIME_QUERY(cudaGetDeviceCount_v3020) {
  return cuDeviceGetCount(p.count);
}

RUNTIME_QUERY(cudaGetDevice_v3020) {
  return give(p.device, current_device());
}

RUNTIME_QUERY(cudaSetDevice_v3020) {
  return cuCtxSetCurrent(primary_context(p.device));
}

RUNTIME_QUERY(cudaInitDevice_v12000) {
  primary_context(p.device);
  return CUDA_SUCCESS;
}

// The flags hold for all devices, and a blocking wait only yields.
RUNTIME_QUERY(cudaSetDeviceFlags_v3020) {
  const bool yields = (p.flags & (cudaDeviceScheduleYield | cudaDeviceScheduleBlockingSync)) != 0;
  gpu().spin = yields ? Spin::yields : Spin::keeps_core;
  return CUDA_SUCCESS;
}

RUNTIME_QUERY(cudaGetDeviceProperties_v12000) {
  return give(p.prop, properties_of(find_device(p.device)));
}

RUNTIME_QUERY(cudaDeviceGetAttribute_v5000) {
  return cuDeviceGetAttribute(p.value, static_cast<CUdevice_attribute>(p.attr), p.device);
}

RUNTIME_QUERY(cudaDeviceCanAccessPeer_v4000) {
  return cuDeviceCanAccessPeer(p.canAccessPeer, p.device, p.peerDevice);
}

RUNTIME_CALL(cudaDeviceEnablePeerAccess_v4000) {
  return cuCtxEnablePeerAccess(primary_context(p.peerDevice), p.flags);
}

RUNTIME_CALL(cudaMemGetInfo_v3020) {
  return cuMemGetInfo(p.free, p.total);
}

RUNTIME_CALL(cudaDeviceSynchronize_v3020) {
  const bool older = settings().cupti < CuptiVersion::v13_0;
  return older ? cuCtxSynchronize() : cuCtxSynchronize_v2(this_thread.context);
}

RUNTIME_QUERY(cudaDeviceReset_v3020) {
  return cuDevicePrimaryCtxReset(current_device());
}

RUNTIME_QUERY(cudaGetLastError_v3020) {
  return static_cast<CUresult>(last_error);
}

RUNTIME_QUERY(cudaPeekAtLastError_v3020) {
  return static_cast<CUresult>(last_error);
}

RUNTIME_CALL(cudaProfilerStart_v4000) {
  return cuProfilerStart();
}

RUNTIME_CALL(cudaProfilerStop_v4000) {
  return cuProfilerStop();
}

}  // namespace kernscope::sim

// These work without a device, and CUPTI's clients have no use for them.

cudaError_t cudaRuntimeGetVersion(int* version) {
  return static_cast<cudaError_t>(cuDriverGetVersion(version));
}

cudaError_t cudaDriverGetVersion(int* version) {
  return cudaRuntimeGetVersion(version);
}

const char* cudaGetErrorName(cudaError_t error) {
  return kernscope::sim::describe(error, &kernscope::sim::ErrorText::runtime_name);
}

const char* cudaGetErrorString(cudaError_t error) {
  return kernscope::sim::describe(error, &kernscope::sim::ErrorText::text);
}
