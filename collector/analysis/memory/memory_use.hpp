// Where the memory went. docs/memory.md defines the terms.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/event.hpp"

namespace kernscope::analysis {

/// Tensors lie within what is reserved, and that within the device's. The last two have no device.
enum class Pool : std::uint8_t { device, reserved, tensors, managed, pinned };
inline constexpr std::string_view pool_names[] = {"device", "reserved", "tensors", "managed",
                                                  "pinned"};

constexpr std::string_view name_of(Pool pool) {
  return pool_names[static_cast<std::size_t>(pool)];
}

/// Bytes in each pool, where they are known.
struct PoolBytes {
  std::array<std::optional<std::int64_t>, std::size(pool_names)> bytes;

  auto& operator[](Pool pool) { return bytes[static_cast<std::size_t>(pool)]; }
  const auto& operator[](Pool pool) const { return bytes[static_cast<std::size_t>(pool)]; }

  /// The best that is known of what the program has taken of a GPU.
  std::optional<std::int64_t> on_gpu() const {
    for (const Pool pool : {Pool::device, Pool::reserved, Pool::tensors}) {
      if ((*this)[pool]) return (*this)[pool];
    }
    return std::nullopt;
  }
};

/// Where in the program something happened. What is unknown is empty.
struct Origin {
  std::string call, site, phase, framework_op;

  /// The most exact of the last three.
  const std::string& place() const {
    return !site.empty() ? site : !framework_op.empty() ? framework_op : phase;
  }
};

/// The live allocations of one origin. With no call, their origin is not in the recording.
struct Holder {
  Origin origin;
  std::int64_t allocations = 0, bytes = 0;
};

inline constexpr std::size_t memory_slices = 64;

struct PoolUse {
  Pool pool = Pool::device;
  std::int32_t device = model::unknown;  // Its number.
  std::int64_t capacity = 0;             // Of the device; 0 if unknown.
  std::int64_t allocations = 0;
  std::int64_t peak = 0;
  bool is_exact = true;     // If not, the recording lacks allocations, or their sizes.
  model::Ns peak_time = 0;  // When it was first reached, from the start of the run.
  Origin peak_origin;
  std::vector<Holder> holders;                       // At the peak, the largest first.
  std::array<std::int64_t, memory_slices> slices{};  // The most in each.
};

struct MemoryFailure {
  model::Ns time = 0;
  Pool pool = Pool::device;
  std::int32_t device = model::unknown;
  std::int64_t capacity = 0, bytes = 0;  // Each 0 if unknown.
  Origin origin;
  bool was_retried = false;          // The same request then succeeded.
  PoolBytes held;                    // On that device, and in the pools that have none.
  Pool holders_pool = Pool::device;  // Tensors, where they are known.
  std::vector<Holder> holders;

  std::optional<std::int64_t> held_in_pool() const {
    return pool <= Pool::tensors ? held.on_gpu() : held[pool];
  }
};

struct MemoryUse {
  std::vector<PoolUse> pools;  // By device, then in the order of Pool.
  model::Ns first_slice = 0, slice_length = 1;
  std::vector<PoolBytes> phases;  // The peaks of Summary::phases, on their fullest device.
  std::int64_t failure_count = 0, unknown_frees = 0;
  std::vector<MemoryFailure> failures;  // The first few, and the last.

  /// The greatest peak of each pool on any device.
  PoolBytes peaks() const;

  /// The pool that PoolBytes::on_gpu stands for, on the fullest device; null if there is none.
  const PoolUse* fullest() const;

  /// The last that was not retried, or else the last; null if there is none.
  const MemoryFailure* main_failure() const;

  const PoolUse* find(Pool pool, std::int32_t device) const;
};

/// "GPU 0", "GPU 0 tensors", "pinned".
std::string pool_text(Pool pool, std::int32_t device);

/// "cudaMalloc at bfs.cu:41", "tensor in aten::linear", "not recorded".
std::string origin_text(const Origin& origin);

}  // namespace kernscope::analysis
