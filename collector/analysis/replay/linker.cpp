#include "analysis/replay/linker.hpp"

#include <algorithm>

#include "analysis/replay/survey.hpp"
#include "analysis/time/notes.hpp"

namespace kernscope::analysis {
namespace {

using What = Linker::Item::What;

// The GPU's clock may put an operation a little before its launch, so calls are read this far
// ahead.
constexpr std::int64_t lookahead = 1024;

// The ids of two streams' blocks would lie in the map in long runs that cover each other. This
// spreads them, one to one, but keeps a few neighbours together for the cache's sake.
std::int64_t key_of(const model::Event& event) {
  constexpr std::uint64_t neighbours = 32;
  const auto id = static_cast<std::uint64_t>(event.correlation);
  return static_cast<std::int64_t>((id - id % neighbours) * 0x9e3779b97f4a7c15 + id % neighbours);
}

}  // namespace

Linker::Linker(const model::Recording& recording, const Progress& progress)
    : recording_(recording),
      catalog_(recording.catalog()),
      host_events_(
          recording, [](const model::Track& track) { return is_program_lane(track.lane); },
          progress),
      ahead_(lookahead),
      processes_(catalog_.processes.size()) {
  for (const model::Block& block : recording.blocks()) {
    const model::Track& track = catalog_.tracks[block.track];
    if (track.lane != model::Lane::stream && track.lane != model::Lane::details) continue;
    if (block.base_correlation != 0) processes_[track.process].blocks.push_back(blocks_.size());
    blocks_.push_back(&block);
  }
  for (Process& process : processes_) {
    std::sort(process.blocks.begin(), process.blocks.end(), [&](std::size_t a, std::size_t b) {
      return blocks_[a]->base_correlation > blocks_[b]->base_correlation;
    });
  }
  loaded_.resize(blocks_.size());
  was_loaded_.resize(blocks_.size());
}

const Linker::Item* Linker::next() {
  for (; !retired_.empty() && retired_.front().first <= items_taken_; retired_.pop_front()) {
    loaded_[retired_.front().second].reset();
  }
  look_ahead();
  Ns host_time = items_taken_ == items_read_ ? INT64_MAX : ahead(items_taken_).event.start;
  const bool range_ends = !open_ranges_.empty() && open_ranges_.top().event.end <= host_time;
  if (range_ends) host_time = open_ranges_.top().event.end;

  while (Operation* operation = next_operation_before(host_time)) {
    if (catalog_.label(operation->event).kind == model::Kind::call_detail) continue;
    item_ = {What::operation_start, operation->event, operation};
    return &item_;
  }
  if (!range_ends) return next_host_item();
  item_ = {What::range_end, open_ranges_.top().event};
  open_ranges_.pop();
  return &item_;
}

const Linker::Item* Linker::next_host_item() {
  if (items_taken_ == items_read_) return nullptr;
  const Item& item = ahead(items_taken_++);
  if (item.what == What::range_begin) open_ranges_.push({item.event, items_taken_});
  return &item;
}

Linker::Item& Linker::ahead(std::int64_t number) {
  return ahead_[static_cast<std::size_t>(number) % lookahead];
}

void Linker::look_ahead() {
  while (has_host_events_ && items_read_ - items_taken_ < lookahead) {
    const model::Event* event = host_events_.next();
    has_host_events_ = event != nullptr;
    if (event == nullptr) return;
    switch (catalog_.label(*event).kind) {
      case model::Kind::call: enqueue(What::call, *event, claim(*event)); break;
      case model::Kind::clock_read: enqueue(What::clock_read, *event); break;
      case model::Kind::range:
      case model::Kind::framework_op: enqueue(What::range_begin, *event); break;
      case model::Kind::mark:
        if (is_note(catalog_, catalog_.label(*event))) enqueue(What::note, *event);
        break;
      default: break;
    }
  }
}

// Coarse clocks give many events the same start. Of those, ranges begin first, and calls keep the
// order of their ids; a read of the clock cannot come after a call that is still running.
void Linker::enqueue(What what, const model::Event& event, Operation* operations) {
  const auto rank = [](What kind, const model::Event& of) {
    const int turn = kind == What::range_begin  ? 0
                     : kind == What::clock_read ? 2
                     : of.duration() == 0       ? 1
                                                : 3;
    return std::pair(turn, of.correlation);
  };
  std::int64_t place = items_read_++;
  for (; place > items_taken_; --place) {
    const Item& last = ahead(place - 1);
    if (last.event.start != event.start || rank(what, event) >= rank(last.what, last.event)) break;
    ahead(place) = last;
  }
  ahead(place) = {what, event, operations};
}

Operation* Linker::claim(const model::Event& call) {
  if (call.correlation == 0) return nullptr;
  Process& process = processes_[catalog_.track(call).process];
  for (auto& waiting = process.blocks;
       !waiting.empty() && blocks_[waiting.back()]->base_correlation <= call.correlation;
       waiting.pop_back()) {
    load(waiting.back());
  }
  const auto found = process.unclaimed.find(key_of(call));
  if (found == process.unclaimed.end()) return nullptr;
  Operation* first = found->second;
  // By key, as erasing by iterator goes on to search the empty places for the next entry.
  process.unclaimed.erase(key_of(call));
  for (Operation* operation = first; operation != nullptr; operation = operation->next) {
    operation->launch = call;
    operation->has_launch = true;
  }
  return first;
}

void Linker::load(std::size_t block) {
  if (was_loaded_[block]) return;
  was_loaded_[block] = true;
  recording_.read(*blocks_[block], buffer_);
  loaded_[block] = std::make_unique<LoadedBlock>();
  std::vector<Operation>& operations = loaded_[block]->operations;
  operations.reserve(buffer_.size());
  auto& unclaimed = processes_[catalog_.tracks[blocks_[block]->track].process].unclaimed;
  for (const model::Event& event : buffer_) {
    Operation& operation = operations.emplace_back(Operation{event});
    if (event.correlation == 0) continue;
    operation.next = std::exchange(unclaimed[key_of(event)], &operation);
  }
  cursors_.push({buffer_.front().start, block});
}

Operation* Linker::next_operation_before(Ns time) {
  const auto horizon = [&] {
    return cursors_.empty() ? time : std::min(time, cursors_.top().time);
  };
  while (next_block_ < blocks_.size() && blocks_[next_block_]->first_start <= horizon()) {
    load(next_block_++);
  }
  if (cursors_.empty() || cursors_.top().time >= time) return nullptr;

  const std::size_t index = cursors_.top().block;
  cursors_.pop();
  LoadedBlock& block = *loaded_[index];
  Operation& operation = block.operations[block.position++];
  if (block.position < block.operations.size()) {
    cursors_.push({block.operations[block.position].event.start, index});
  } else {
    // A call that is still ahead may point into it, and others may yet slip in before that.
    retired_.emplace_back(items_taken_ + 2 * (items_read_ - items_taken_), index);
  }
  if (!operation.has_launch && operation.event.correlation != 0) {
    processes_[catalog_.track(operation.event).process].unclaimed.erase(key_of(operation.event));
  }
  return &operation;
}

}  // namespace kernscope::analysis
