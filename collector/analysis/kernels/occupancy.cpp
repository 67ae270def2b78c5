#include <cuda_occupancy.h>

#include "analysis/kernels/kernel_shapes.hpp"

namespace kernscope::analysis {
namespace {

constexpr int warp_size = 32, max_block_threads = 1024, kibibyte = 1024;
constexpr int registers_per_multiprocessor = 64 * kibibyte, plain_shared_bytes = 48 * kibibyte;

// For each multiprocessor, where the source does not say.
struct Limits {
  int major, minor, threads, shared_kibibytes;
};
constexpr Limits known_limits[] = {
    {5, 0, 2048, 64},   {5, 2, 2048, 96},   {5, 3, 2048, 64},   {6, 0, 2048, 64},
    {6, 1, 2048, 96},   {6, 2, 2048, 64},   {7, 0, 2048, 96},   {7, 2, 2048, 96},
    {7, 5, 1024, 64},   {8, 0, 2048, 164},  {8, 6, 1536, 100},  {8, 7, 1536, 164},
    {8, 9, 1536, 100},  {9, 0, 2048, 228},  {10, 0, 2048, 228}, {10, 3, 2048, 228},
    {11, 0, 1536, 228}, {12, 0, 1536, 100}, {12, 1, 1536, 100}};

constexpr std::pair<unsigned, const char*> limit_names[] = {
    {OCC_LIMIT_REGISTERS, "registers"},
    {OCC_LIMIT_SHARED_MEMORY, "shared memory"},
    {OCC_LIMIT_WARPS | OCC_LIMIT_BLOCKS | OCC_LIMIT_BARRIERS, "block size"}};

cudaOccDeviceProp properties_of(const model::Device& device) {
  Limits usual{};
  for (const Limits& limits : known_limits) {
    if (limits.major == device.compute_major && limits.minor == device.compute_minor)
      usual = limits;
  }
  const auto given_or = [](int given, int otherwise) { return given > 0 ? given : otherwise; };
  cudaOccDeviceProp properties;
  properties.computeMajor = device.compute_major;
  properties.computeMinor = device.compute_minor;
  properties.warpSize = warp_size;
  properties.numSms = given_or(device.multiprocessors, 1);
  properties.maxThreadsPerBlock = max_block_threads;
  properties.maxThreadsPerMultiprocessor =
      given_or(device.max_threads_per_multiprocessor, usual.threads);
  properties.regsPerBlock = registers_per_multiprocessor;
  properties.regsPerMultiprocessor =
      given_or(device.registers_per_multiprocessor, registers_per_multiprocessor);
  properties.sharedMemPerBlock = plain_shared_bytes;
  properties.sharedMemPerMultiprocessor =
      given_or(device.shared_bytes_per_multiprocessor, usual.shared_kibibytes * kibibyte);
  properties.reservedSharedMemPerBlock = device.compute_major >= 8 ? kibibyte : 0;
  properties.sharedMemPerBlockOptin =
      properties.sharedMemPerMultiprocessor - properties.reservedSharedMemPerBlock;
  return properties;
}

}  // namespace

std::optional<Occupancy> occupancy_of(const Shape& shape, const model::Device& device) {
  const std::int64_t threads = shape.threads();
  const cudaOccDeviceProp properties = properties_of(device);
  const auto shared_bytes = static_cast<std::size_t>(shape.shared_bytes);
  if (threads == 0 || threads > max_block_threads || shape.registers <= 0 ||
      shape.registers > kibibyte || shared_bytes > properties.sharedMemPerMultiprocessor) {
    return std::nullopt;
  }
  // The kernel ran, so it was allowed all the shared memory that it used.
  cudaOccFuncAttributes attributes;
  attributes.maxThreadsPerBlock = max_block_threads;
  attributes.numRegs = shape.registers;
  attributes.numBlockBarriers = 1;
  attributes.shmemLimitConfig = FUNC_SHMEM_LIMIT_OPTIN;
  attributes.maxDynamicSharedSizeBytes = shared_bytes;
  const cudaOccDeviceState state;
  cudaOccResult result{};
  if (cudaOccMaxActiveBlocksPerMultiprocessor(&result, &properties, &attributes, &state,
                                              static_cast<int>(threads),
                                              shared_bytes) != CUDA_OCC_SUCCESS ||
      result.activeBlocksPerMultiprocessor <= 0) {
    return std::nullopt;
  }
  const int blocks = result.activeBlocksPerMultiprocessor;
  Occupancy occupancy{blocks, blocks * static_cast<int>((threads + warp_size - 1) / warp_size),
                      properties.maxThreadsPerMultiprocessor / warp_size};
  for (const auto& [factors, name] : limit_names) {
    if (occupancy.warps < occupancy.max_warps && (result.limitingFactors & factors) != 0) {
      occupancy.limits.emplace_back(name);
    }
  }
  return occupancy;
}

}  // namespace kernscope::analysis
