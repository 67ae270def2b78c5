// Adjacency lists in chunks, each of which is decoded on its own. An entry is its difference from
// the one before, with the sign in the lowest bit, in as many groups of 7 bits as it needs.
#pragma once

#include <span>
#include <vector>

#include "common/device.hpp"

namespace samples {

inline constexpr int chunk_length = 16;

struct CompressedLists {
  const std::uint64_t* chunk_starts;
  const std::uint8_t* bytes;

  ANYWHERE int operator[](int arc) const {
    const std::uint8_t* next = bytes + chunk_starts[arc / chunk_length];
    int vertex = 0;
    for (int entry = 0; entry <= arc % chunk_length; ++entry) {
      unsigned code = 0;
      for (int shift = 0;; shift += 7) {
        code |= (*next & 0x7FU) << shift;
        if (*next++ < 0x80) break;
      }
      vertex += static_cast<int>(code >> 1 ^ -(code & 1));
    }
    return vertex;
  }
};

struct Compressed {
  std::vector<std::uint64_t> chunk_starts;
  std::vector<std::uint8_t> bytes;
};

inline Compressed compress(std::span<const int> neighbours) {
  Compressed lists;
  for (std::size_t arc = 0; arc < neighbours.size(); ++arc) {
    const bool is_first = arc % chunk_length == 0;
    if (is_first) lists.chunk_starts.push_back(lists.bytes.size());
    const int step = neighbours[arc] - (is_first ? 0 : neighbours[arc - 1]);
    unsigned code = static_cast<unsigned>(step) << 1 ^ static_cast<unsigned>(step >> 31);
    for (; code >= 0x80; code >>= 7) lists.bytes.push_back(code | 0x80);
    lists.bytes.push_back(code);
  }
  return lists;
}

}  // namespace samples
