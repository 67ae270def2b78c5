#pragma once

#include <set>

#include "timeline/contents.hpp"

namespace kernscope::timeline {

/// Writes the readings of one thread's stopwatches. Those that never run together share a level.
class StopwatchWriter {
 public:
  explicit StopwatchWriter(const Shelf& shelf) : shelf_(&shelf) {}

  /// About in the order in which they stop.
  void add(const Timed& reading, LookId look);

  /// Those with the longest readings are on top.
  std::vector<Level> finish();

 private:
  struct Stopwatch {
    StripWriter writer;
    Window last;
    std::set<std::int32_t> overlaps;
  };

  const Shelf* shelf_;
  std::map<std::int32_t, Stopwatch> by_timer_;
  model::Packer packer_;
};

}  // namespace kernscope::timeline
