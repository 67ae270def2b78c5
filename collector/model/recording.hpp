#pragma once

#include <functional>
#include <memory>

#include "model/block.hpp"
#include "support/progress.hpp"

namespace kernscope::model {

/// A recording that is open for reading. Its events stay on disk until they are asked for.
/// Several threads may read at once.
class Recording {
 public:
  Recording(Catalog catalog, std::vector<Block> blocks, std::unique_ptr<BlockSource> source);

  const Catalog& catalog() const { return catalog_; }

  /// Ordered by first start.
  const std::vector<Block>& blocks() const { return blocks_; }

  /// Replaces the contents of `events`.
  void read(const Block& block, std::vector<Event>& events) const {
    source_->read(block, 0, block.count, events);
  }

  /// For a reader that needs less than whole blocks.
  BlockSource& source() const { return *source_; }

 private:
  Catalog catalog_;
  std::vector<Block> blocks_;
  std::unique_ptr<BlockSource> source_;
};

using TrackFilter = std::function<bool(const Track&)>;

/// The events of the chosen tracks in time order. It holds only the blocks that span the present.
class EventStream {
 public:
  EventStream(const Recording& recording, const TrackFilter& wanted,
              Progress progress = no_progress);

  /// Null at the end. The event lasts until the next call.
  const Event* next();

 private:
  struct OpenBlock {
    std::vector<Event> events;
    std::size_t position = 0;
  };
  struct Head {
    Ns start, end;
    std::size_t block;  // Settles ties, so that the order is the same on every reading.
    std::unique_ptr<OpenBlock> open;
  };

  static bool later(const Head& a, const Head& b);
  void open_due_blocks();
  void advance_first();

  const Recording& recording_;
  Progress progress_;
  std::vector<const Block*> blocks_;
  std::size_t opened_ = 0;
  std::vector<Head> heads_;  // A heap, earliest first.
  std::unique_ptr<OpenBlock> spare_;
};

}  // namespace kernscope::model
