// The shape and the speeds of the simulated device.
#pragma once

#include <cstddef>

#include "model/clock.hpp"
#include "model/settings.hpp"

namespace kernscope::sim::hardware {

inline constexpr char name[] = "Simulated GPU";
inline constexpr int capability_major = 9;
inline constexpr int capability_minor = 0;
inline constexpr int multiprocessors = 132;
inline constexpr int warp_size = 32;
inline constexpr int warps_per_multiprocessor = 64;
inline constexpr int blocks_per_multiprocessor = 32;
inline constexpr int threads_per_multiprocessor = warps_per_multiprocessor * warp_size;
inline constexpr int threads_per_block = 1024;
inline constexpr int block_limits[] = {1024, 1024, 64};
inline constexpr int grid_limits[] = {2147483647, 65535, 65535};
inline constexpr int registers_per_multiprocessor = 65536;
inline constexpr int registers_per_thread = 32;
inline constexpr int shared_bytes_per_block = 48 << 10;
inline constexpr int shared_bytes_per_multiprocessor = 228 << 10;
inline constexpr int cache_bytes = 50 << 20;
inline constexpr int clock_khz = 1'500'000;
inline constexpr int copy_engines = 3;
inline constexpr std::size_t memory_bytes = std::size_t{16} << 30;
inline constexpr std::size_t queue_depth = 1024;

// Bytes a nanosecond. They are low, so that the host's memcpy keeps up with the model.
inline constexpr std::size_t device_rate = 16;
inline constexpr std::size_t pinned_rate = 8;
inline constexpr std::size_t pageable_rate = 4;
inline constexpr std::size_t fault_rate = 2;

/// An upload from pageable memory returns when this much of it is left.
inline constexpr std::size_t staging_bytes = 64 << 10;

inline constexpr Nanos driver_start_ns = 5'000'000;
inline constexpr Nanos context_start_ns = 25'000'000;
inline constexpr Nanos compile_ns = 2'000'000;
inline constexpr Nanos kernel_load_ns = 200'000;
inline constexpr Nanos fault_ns = 20'000;
inline constexpr Nanos shortest_work_ns = 2'000;
inline constexpr Nanos threads_per_ns = 20;

/// A kernel lasts this many times as long as its body, so that the host can run ahead of it.
inline constexpr Nanos body_slowdown = 4;

/// What a call that enqueues work costs the host.
inline Nanos launch_ns() {
  return settings().launch_ns;
}

/// From ready to running, and from finished to seen by the host. Also the cost of a light call.
inline Nanos latency_ns() {
  return launch_ns() / 4;
}

inline Nanos allocation_ns() {
  return launch_ns() * 10;
}

}  // namespace kernscope::sim::hardware
