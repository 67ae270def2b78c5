#include "tracks/viewport.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace kernscope::viewer {
namespace {

constexpr double min_length = 100, max_length = 0x1p61;
constexpr double margin = 0.015;  // Of the length, on each side.
constexpr double glide_seconds = 0.035;
constexpr std::size_t max_history = 200;
constexpr std::chrono::milliseconds pause_between_gestures{700};

}  // namespace

void Viewport::set_run(model::Window run) {
  const double shift = static_cast<double>(run_.start) - static_cast<double>(run.start);
  run_ = run;
  for (Stretch* stretch : {&shown_, &target_}) {
    *stretch = allowed({stretch->start + shift, stretch->length});
  }
}

model::Window Viewport::window_of(Stretch stretch) const {
  const model::Ns start = run_.start + std::llround(stretch.start);
  return {start, start + std::llround(stretch.length)};
}

double Viewport::extent() const {
  return static_cast<double>(std::max(run_.end - run_.start, least_extent_));
}

double Viewport::allowed_length(double length) const {
  const double whole = extent() * (1 + 2 * margin);
  return std::clamp(length, min_length, std::clamp(whole, min_length, max_length));
}

Viewport::Stretch Viewport::allowed(Stretch stretch) const {
  const double length = allowed_length(stretch.length);
  // Whatever is in view can be zoomed into, the margins too.
  const double whole = extent(), first = -whole * margin;
  const double last = std::max(first, whole * (1 + margin) - length);
  return {std::clamp(stretch.start + (stretch.length - length) / 2, first, last), length};
}

Viewport::Stretch Viewport::framing(model::Window window) const {
  const auto length = static_cast<double>(window.end - window.start);
  return allowed({static_cast<double>(window.start - run_.start) - length * margin,
                  length * (1 + 2 * margin)});
}

void Viewport::zoom(double factor, double anchor) {
  const double length = allowed_length(target_.length * factor);
  step_to({target_.start + (target_.length - length) * anchor, length});
}

void Viewport::pan(double widths) {
  step_to({target_.start + target_.length * widths, target_.length});
}

void Viewport::step_to(Stretch stretch) {
  stretch = allowed(stretch);
  if (stretch == target_) return;
  const auto now = std::chrono::steady_clock::now();
  if (now - std::exchange(last_step_, now) > pause_between_gestures) remember();
  target_ = stretch;
}

void Viewport::go_to(model::Window window) {
  if (framing(window) == target_) return;
  remember();
  last_step_ = {};
  target_ = framing(window);
}

void Viewport::place(model::Window window) {
  shown_ = target_ = framing(window);
}

void Viewport::shift(model::Ns time) {
  shown_ = target_ = allowed({target_.start + static_cast<double>(time), target_.length});
}

void Viewport::set_length(model::Ns length) {
  const auto wanted = static_cast<double>(length);
  shown_ = target_ = allowed({target_.start + (target_.length - wanted) / 2, wanted});
}

void Viewport::remember() {
  if (past_.size() == max_history) past_.erase(past_.begin());
  past_.push_back(target_);
  future_.clear();
}

void Viewport::retrace(std::vector<Stretch>& from, std::vector<Stretch>& to) {
  if (from.empty()) return;
  to.push_back(std::exchange(target_, allowed(from.back())));
  from.pop_back();
  last_step_ = {};
}

// Both edges close the same share of their distance, which keeps a zoom's anchor in place.
void Viewport::advance(double seconds) {
  const double left = std::exp(-seconds / glide_seconds);
  const double start = (shown_.start - target_.start) * left;
  const double length = (shown_.length - target_.length) * left;
  const bool is_near = std::abs(start) + std::abs(length) < target_.length / 1000;
  shown_ = is_near ? target_ : Stretch{target_.start + start, target_.length + length};
}

}  // namespace kernscope::viewer
