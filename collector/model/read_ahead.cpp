#include "model/read_ahead.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "support/worker.hpp"

namespace kernscope::model {
namespace {

// A smaller block is read sooner than another thread wakes.
constexpr std::int64_t min_events = 256;

constexpr std::size_t blocks_ahead = 3;  // Of each track,
constexpr std::size_t max_held = 24;     // and in all.

auto order_of(const Block& block) {
  return std::tie(block.track, block.first_start, block.first_row);
}

class ReadAhead final : public BlockSource {
 public:
  ReadAhead(std::unique_ptr<BlockSource> source, std::span<const Block> blocks)
      : source_(std::move(source)) {
    std::ranges::copy_if(blocks, std::back_inserter(blocks_),
                         [](const Block& block) { return block.count >= min_events; });
    std::ranges::sort(blocks_, {}, order_of);
    if (!blocks_.empty()) expected_.resize(blocks_.back().track + 1);
  }

  void read(const Block& block, std::int64_t first, std::int64_t count,
            std::vector<Event>& events) override {
    Reading early = count == block.count ? take(block, events) : Reading();
    if (early.valid()) {
      events = early.get();
    } else {
      source_->read(block, first, count, events);
    }
  }

  void visit_parts(const PartsVisitor& visit) override { source_->visit_parts(visit); }
  std::string groups(const Block& block) override { return source_->groups(block); }

 private:
  using Reading = std::future<std::vector<Event>>;
  using Place = std::vector<Block>::const_iterator;

  struct Held {
    Place block;
    Reading reading;
    std::size_t since;  // In blocks taken.
  };

  // Invalid if the block was not read ahead. The memory of `spare` may go to a later block.
  Reading take(const Block& block, std::vector<Event>& spare) {
    const Place place = std::ranges::lower_bound(blocks_, order_of(block), {}, order_of);
    if (place == blocks_.end() || order_of(*place) != order_of(block)) return {};
    const std::lock_guard lock(mutex_);
    ++taken_;
    Reading reading;
    if (const auto held = find(place); held != held_.end()) {
      reading = std::move(held->reading);
      held_.erase(held);
    }
    const bool is_in_order = std::exchange(expected_[block.track], &*place + 1) == &*place;
    if (is_in_order) request_after(place, spare);
    return reading;
  }

  std::vector<Held>::iterator find(Place block) {
    return std::ranges::find(held_, block, &Held::block);
  }

  void drop_abandoned() {
    const std::size_t patience = 16 * expected_.size();
    std::erase_if(held_, [&](const Held& held) { return taken_ - held.since > patience; });
  }

  void request_after(Place place, std::vector<Event>& spare) {
    if (held_.size() >= max_held) drop_abandoned();
    // With many tracks at once, each gets one block before any gets more.
    for (std::size_t step = 1; step <= blocks_ahead && held_.size() < max_held / step; ++step) {
      const auto next = place + static_cast<std::ptrdiff_t>(step);
      if (next == blocks_.end() || next->track != place->track) return;
      if (find(next) != held_.end()) continue;
      auto job = [this, next, events = std::exchange(spare, {})]() mutable {
        source_->read(*next, 0, next->count, events);
        return std::move(events);
      };
      held_.push_back({next, worker_.run(std::move(job)), taken_});
    }
  }

  std::unique_ptr<BlockSource> source_;
  std::vector<Block> blocks_;  // By track, and then in time order.

  std::mutex mutex_;
  std::vector<const Block*> expected_;  // By track: what follows the block that was taken last.
  std::vector<Held> held_;
  std::size_t taken_ = 0;
  Worker worker_;
};

}  // namespace

std::unique_ptr<BlockSource> reading_ahead(std::unique_ptr<BlockSource> source,
                                           std::span<const Block> blocks) {
  return std::make_unique<ReadAhead>(std::move(source), blocks);
}

}  // namespace kernscope::model
