#include "timeline/explain/stopwatch_writer.hpp"

namespace kernscope::timeline {

void StopwatchWriter::add(const Timed& reading, LookId look) {
  const Window span{reading.range.start, reading.range.end};
  auto own = by_timer_.find(reading.index);
  if (own == by_timer_.end())
    own = by_timer_.emplace(reading.index, Stopwatch{StripWriter(*shelf_)}).first;
  for (auto& [timer, other] : by_timer_) {
    if (timer == reading.index || other.last.end <= span.start || other.last.start >= span.end)
      continue;
    other.overlaps.insert(reading.index);
    own->second.overlaps.insert(timer);
  }
  own->second.last = span;
  own->second.writer.add(Glance::of(span.start, span.end, look),
                         pack(reading, span.start, packer_));
}

std::vector<Level> StopwatchWriter::finish() {
  std::vector<std::pair<std::int32_t, Packed>> strips;
  for (auto& [timer, stopwatch] : by_timer_) strips.emplace_back(timer, stopwatch.writer.finish());
  std::ranges::stable_sort(strips, std::greater(),
                           [](const auto& entry) { return entry.second->whole().weight; });
  std::vector<Level> levels;
  std::map<std::int32_t, std::size_t> level_of;
  for (const auto& [timer, strip] : strips) {
    std::size_t level = 0;
    for (const std::int32_t other : by_timer_.at(timer).overlaps) {
      if (level_of.contains(other)) level = std::max(level, level_of[other] + 1);
    }
    if (level == levels.size()) levels.emplace_back();
    levels[level].push_back(strip);
    level_of[timer] = level;
  }
  return levels;
}

}  // namespace kernscope::timeline
