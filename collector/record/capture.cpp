#include "record/capture.hpp"

#include <algorithm>
#include <cmath>

namespace kernscope::record {
namespace {

model::Ns nanoseconds(double seconds) {
  constexpr double century = 3.2e9;
  return std::llround(std::min(seconds, century) * 1e9);
}

}  // namespace

Capture::Capture(const Options& options)
    : needed_{!options.profile_from_start, !options.capture_range.empty(),
              options.capture_signal != 0},
      delay_(nanoseconds(options.delay_seconds)),
      duration_(nanoseconds(options.duration_seconds)),
      limited_(needed_[0] || needed_[1] || needed_[2] || delay_ > 0 || duration_ > 0) {
  update(0);
}

void Capture::turn(Switch which, bool on, model::Ns time) {
  int& holders = holders_[static_cast<int>(which)];
  holders = std::max(0, holders + (on ? 1 : -1));
  last_change_ = std::max(last_change_, time);
  update(last_change_);
}

void Capture::update(model::Ns time) {
  bool on = true;
  for (int which = 0; which < 3; ++which) on &= !needed_[which] || holders_[which] > 0;
  if (on == std::exchange(on_, on)) return;
  if (on) {
    const model::Ns start = std::max(time, delay_);
    if (windows_.empty() && duration_ > 0) deadline_ = start + duration_;
    if (start < deadline_) windows_.push_back({start, deadline_});
  } else if (!windows_.empty()) {
    windows_.back().end = std::min(windows_.back().end, time);
    // It was switched off again before the delay had passed.
    if (windows_.back().end <= windows_.back().start) windows_.pop_back();
    if (windows_.empty()) deadline_ = never;
  }
}

std::optional<model::Window> Capture::clip(model::Window span) const {
  if (!limited_) return span;
  const auto first =
      std::partition_point(windows_.begin(), windows_.end(),
                           [&](const auto& window) { return window.end < span.start; });
  const auto after = std::partition_point(
      first, windows_.end(), [&](const auto& window) { return window.start <= span.end; });
  if (first == after) return std::nullopt;
  return model::Window{std::max(span.start, first->start), std::min(span.end, (after - 1)->end)};
}

std::vector<model::Window> Capture::windows_until(model::Ns now) const {
  std::vector<model::Window> windows;
  for (const model::Window& window : windows_) {
    if (limited_ && window.start < now)
      windows.push_back({window.start, std::min(window.end, now)});
  }
  return windows;
}

}  // namespace kernscope::record
