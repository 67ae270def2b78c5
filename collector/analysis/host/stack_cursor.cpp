#include "analysis/host/stack_cursor.hpp"

#include <algorithm>

namespace kernscope::analysis {

StackCursor::StackCursor(const model::Recording& recording, model::TrackId track, FrameBook& frames)
    : catalog_(recording.catalog()),
      frames_(frames),
      has_samples_(catalog_.tracks[track].lane == model::Lane::samples),
      events_(recording, [&](const model::Track& one) { return one == catalog_.tracks[track]; }),
      next_(events_.next()) {}

void StackCursor::find(Ns from, Ns to, std::vector<HostCode::Spell>& spells) {
  from = std::max(from, reached_);
  if (from >= to) return;
  has_samples_ ? find_samples(from, to, spells) : find_nested(from, to, spells);
  reached_ = to;
}

// A sample counts wholly where it was read. Cutting it at the edges would favour what comes first.
void StackCursor::find_samples(Ns from, Ns to, std::vector<HostCode::Spell>& spells) {
  for (; next_ != nullptr && next_->start < to; next_ = events_.next()) {
    if (next_->end > from) open_.push_back({*next_});
  }
  std::erase_if(open_, [&](const Open& open) {
    const model::Event& sample = open.event;
    const bool is_measured = sample.extra == model::measured_sample;
    if (sample.end > from && (is_measured || sample.end <= to)) {
      const Ns start = is_measured ? std::max(sample.start, from) : sample.end;
      const Ns end = std::min(sample.end, to);
      spells.push_back(
          {.start = start,
           .end = end,
           .time = is_measured ? end - start : sample.duration(),
           .stack = frames_.of_sample(sample),
           .activity = model::activity_named(catalog_.strings[catalog_.label(sample).name])});
    }
    return sample.end <= to;
  });
}

void StackCursor::find_nested(Ns from, Ns to, std::vector<HostCode::Spell>& spells) {
  const auto close_until = [&](Ns time) {
    while (!open_.empty() && open_.back().event.end <= time) open_.pop_back();
    framed_ = std::min(framed_, open_.size());
  };
  for (Ns now = from; now < to;) {
    for (; next_ != nullptr && next_->start <= now; next_ = events_.next()) {
      close_until(next_->start);
      if (next_->end > now) open_.push_back({*next_});
    }
    close_until(now);
    Ns until = next_ != nullptr ? std::min(next_->start, to) : to;
    if (!open_.empty()) until = std::min(until, open_.back().event.end);
    if (const FrameId stack = innermost_frame(); stack != 0) {
      spells.push_back(
          {now, until, until - now, stack, model::unknown, frames_.activity_of(stack)});
    }
    now = until;
  }
}

FrameId StackCursor::innermost_frame() {
  for (; framed_ < open_.size(); ++framed_) {
    const FrameId caller = framed_ > 0 ? open_[framed_ - 1].frame : 0;
    open_[framed_].frame = frames_.of_framework(open_[framed_].event.label, caller);
  }
  return open_.empty() ? 0 : open_.back().frame;
}

}  // namespace kernscope::analysis
