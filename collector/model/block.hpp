#pragma once

#include <span>
#include <vector>

#include "model/catalog.hpp"

namespace kernscope::model {

inline constexpr std::size_t max_block_events = 4096;

/// Events of one track, in time order. Blocks may overlap in time, also within a track.
struct Block {
  TrackId track = 0;
  std::int64_t first_row = 0, count = 0;
  Ns first_start = 0, last_end = 0;
  std::int64_t base_correlation = 0;  // The lowest, other than 0.
};

/// The index entry for these events, which are sorted and not empty.
Block describe_block(std::span<const Event> events, std::int64_t first_row);

class BlockSink {
 public:
  virtual ~BlockSink() = default;
  virtual void append(const Catalog& catalog, std::span<const Event> events) = 0;
};

class BlockSource {
 public:
  virtual ~BlockSource() = default;
  /// Replaces the contents of `events`.
  virtual void read(const Block& block, std::vector<Event>& events) = 0;
};

}  // namespace kernscope::model
