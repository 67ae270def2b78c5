#pragma once

#include <functional>
#include <span>
#include <string_view>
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

/// Several threads may read at once.
class BlockSource {
 public:
  using PartsVisitor = std::function<void(std::int64_t first_row, std::string_view parts)>;

  virtual ~BlockSource() = default;

  /// Replaces the contents of `events` with `count` of the block's, from its `first` on.
  virtual void read(const Block& block, std::int64_t first, std::int64_t count,
                    std::vector<Event>& events) = 0;

  // The two halves of a BlockZoom, for the blocks that have one stored. See zoom.hpp.
  virtual void visit_parts(const PartsVisitor& /*visit*/) {}
  virtual std::string groups(const Block& /*block*/) { return {}; }
};

}  // namespace kernscope::model
