#include "model/recording.hpp"

#include <algorithm>
#include <tuple>

namespace kernscope::model {

Recording::Recording(Catalog catalog, std::vector<Block> blocks,
                     std::unique_ptr<BlockSource> source)
    : catalog_(std::move(catalog)), blocks_(std::move(blocks)), source_(std::move(source)) {
  std::sort(blocks_.begin(), blocks_.end(), [](const Block& a, const Block& b) {
    return std::tie(a.first_start, a.first_row) < std::tie(b.first_start, b.first_row);
  });
}

EventStream::EventStream(const Recording& recording, const TrackFilter& wanted, Progress progress)
    : recording_(recording), progress_(std::move(progress)) {
  for (const Block& block : recording.blocks()) {
    if (wanted(recording.catalog().tracks[block.track])) blocks_.push_back(&block);
  }
}

const Event* EventStream::next() {
  if (!heads_.empty()) advance_first();
  open_due_blocks();
  if (heads_.empty()) return nullptr;
  const OpenBlock& first = *heads_.front().open;
  return &first.events[first.position];
}

bool EventStream::later(const Head& a, const Head& b) {
  if (a.start != b.start) return a.start > b.start;
  return a.end != b.end ? a.end < b.end : a.block > b.block;
}

void EventStream::open_due_blocks() {
  while (opened_ < blocks_.size() &&
         (heads_.empty() || blocks_[opened_]->first_start <= heads_.front().start)) {
    std::unique_ptr<OpenBlock> open = spare_ ? std::move(spare_) : std::make_unique<OpenBlock>();
    open->position = 0;
    recording_.read(*blocks_[opened_], open->events);
    const Event& first = open->events.front();
    heads_.push_back({first.start, first.end, opened_++, std::move(open)});
    std::push_heap(heads_.begin(), heads_.end(), later);
    progress_(static_cast<double>(opened_) / static_cast<double>(blocks_.size()));
  }
}

void EventStream::advance_first() {
  OpenBlock& open = *heads_.front().open;
  if (++open.position == open.events.size()) {
    std::pop_heap(heads_.begin(), heads_.end(), later);
    spare_ = std::move(heads_.back().open);
    heads_.pop_back();
    return;
  }
  heads_.front().start = open.events[open.position].start;
  heads_.front().end = open.events[open.position].end;
  // Sifting down costs one or two comparisons while the same block stays first.
  for (std::size_t parent = 0, child = 1; child < heads_.size(); child = 2 * parent + 1) {
    if (child + 1 < heads_.size() && later(heads_[child], heads_[child + 1])) ++child;
    if (!later(heads_[parent], heads_[child])) break;
    std::swap(heads_[parent], heads_[child]);
    parent = child;
  }
}

}  // namespace kernscope::model
