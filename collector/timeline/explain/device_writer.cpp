#include "timeline/explain/device_writer.hpp"

#include "analysis/replay/linker.hpp"

namespace kernscope::timeline {

void AmountWriter::hold(Ns time, std::int64_t bytes) {
  time = std::max(time, since_);
  if (bytes_ > 0) {
    Glance entry = Glance::of(since_, time, 0);
    entry.weight = bytes_;
    strip_.add(entry);
  }
  since_ = time;
  bytes_ = bytes;
}

Packed AmountWriter::finish(Ns time) {
  hold(time, 0);
  return strip_.finish();
}

DeviceWriter::DeviceWriter(const model::Catalog& catalog, const Shelf& shelf)
    : memory(shelf),
      tensors(shelf),
      catalog_(catalog),
      gaps_(std::size(analysis::cause_names), StripWriter(shelf)),
      busy_(shelf),
      projected_(shelf) {}

void DeviceWriter::add_operation(const model::Event& operation) {
  const bool goes_on = busy_now_.count > 0 && operation.start <= busy_now_.end;
  if (!goes_on && busy_now_.count > 0) busy_.add(busy_now_);
  busy_now_ = goes_on ? Glance::of(busy_now_.start, std::max(busy_now_.end, operation.end), 0)
                      : Glance::of(operation.start, operation.end, 0);
}

void DeviceWriter::add_gap(Ns start, const analysis::Operation& next,
                           std::span<const analysis::Observer::GapPart> parts) {
  GapPart payload{.whole = {start, next.event.start}, .next = next.event.label};
  if (next.has_launch) payload.launch = next.launch.label;
  for (auto part = parts.begin(); part != parts.end();) {
    const analysis::Observer::GapPart& first = *part;
    Ns time = 0;
    for (; part != parts.end() && part->cause == first.cause && part->call == first.call &&
           part->node == first.node;
         ++part) {
      time += part->time;
    }
    payload.call = first.call ? std::int64_t{*first.call} : model::unknown;
    payload.node = first.node;
    start = add_gap_part(start, time, first.cause, payload);
  }
}

// Its time passes only while capture is on. Returns where it ends.
Ns DeviceWriter::add_gap_part(Ns from, Ns time, analysis::Cause cause, const GapPart& part) {
  const std::vector<Window>& windows = catalog_.windows;
  while (time > 0) {
    while (window_ < windows.size() && windows[window_].end <= from) ++window_;
    const Window captured = window_ < windows.size() ? windows[window_] : all_time;
    from = std::max(from, captured.start);
    const Ns to = std::min(from + time, captured.end);
    const auto look = static_cast<LookId>(cause);
    if (to > from) gaps_[look].add(Glance::of(from, to, look), pack(part, from, packer_));
    time -= to - from;
    from = to;
  }
  return from;
}

void DeviceWriter::add_phase(std::int32_t depth, Window work, LookId look, const Timed& call) {
  // Phases that follow each other on the host may overlap on the GPU, so a depth has a few levels.
  constexpr std::size_t levels_of_depth = 4;
  std::size_t level = std::min(depth * levels_of_depth, LevelsWriter::max_levels - levels_of_depth);
  const std::size_t last = level + levels_of_depth - 1;
  if (projected_ends_.size() <= last) projected_ends_.resize(last + 1, INT64_MIN);
  while (level < last && projected_ends_[level] > work.start) ++level;
  projected_ends_[level] = std::max(projected_ends_[level], work.end);
  projected_.add(level, Glance::of(work.start, work.end, look), pack(call, work.start, packer_));
}

Explanation::Device DeviceWriter::finish() {
  if (busy_now_.count > 0) busy_.add(busy_now_);
  Explanation::Device device{.busy = busy_.finish(),
                             .memory = memory.finish(catalog_.run.end),
                             .tensors = tensors.finish(catalog_.run.end),
                             .projected = projected_.finish()};
  for (std::size_t cause = 0; cause < gaps_.size(); ++cause) {
    device.gaps[cause] = gaps_[cause].finish();
  }
  return device;
}

}  // namespace kernscope::timeline
