#pragma once

#include <cstdint>

namespace kernscope {

/// One to one, and every bit of the number reaches the low ones. A robin_map takes those of an
/// integer key for its place, so keys that differ only higher up, or come in runs, need this.
constexpr std::uint64_t scattered(std::uint64_t number) {
  return __builtin_bswap64(number * 0x9e37'79b9'7f4a'7c15);
}

}  // namespace kernscope
