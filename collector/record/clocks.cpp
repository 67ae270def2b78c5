#include "record/clocks.hpp"

#include <algorithm>
#include <cstdlib>

#include "model/limits.hpp"

namespace kernscope::record {
namespace {

// Minutes' worth. The collector is never that far behind; if it were, the first pair still serves.
constexpr std::size_t max_pairs = 16384;

// A tick that lies further from all pairs has been scribbled over, and must not spoil the file.
constexpr double max_reach_ns = 86'400e9;

// Less than this is noise in the readings, and following it would make operations overlap.
constexpr std::int64_t smallest_step_ns = 2000;

}  // namespace

void TickClock::add(spool::ClockPair pair) {
  if (!pairs_.empty() && (pair.tick <= pairs_.back().tick || pair.ns <= pairs_.back().ns)) return;
  if (pairs_.size() == max_pairs) pairs_.erase(pairs_.begin() + 1);
  pairs_.push_back(pair);
}

model::Ns TickClock::time_beyond_span(spool::Tick tick) {
  find_span(tick);
  const double length = static_cast<double>(span_.ticks) * span_.ns_per_tick;
  return span_.start.ns + static_cast<model::Ns>(
                              std::clamp(ns_into_span(tick), -max_reach_ns, length + max_reach_ns));
}

void TickClock::find_span(spool::Tick tick) {
  span_ = {pairs_.front()};
  if (pairs_.size() == 1) return;
  const auto end = std::upper_bound(
      pairs_.begin() + 1, pairs_.end() - 1, tick,
      [](spool::Tick wanted, const spool::ClockPair& pair) { return wanted < pair.tick; });
  span_.start = *(end - 1);
  span_.ticks = end->tick - span_.start.tick;
  span_.ns_per_tick =
      static_cast<double>(end->ns - span_.start.ns) / static_cast<double>(span_.ticks);
}

void CuptiClock::add(std::int64_t cupti_ns, model::Ns time) {
  if (cupti_ns < 0 || cupti_ns >= model::max_total) return;
  const std::int64_t offset = time - cupti_ns;
  if (eras_.empty() || std::abs(offset - eras_.back().offset) >= smallest_step_ns) {
    eras_.push_back({cupti_ns, offset});
  }
}

model::Ns CuptiClock::time_of(std::uint64_t cupti_ns) const {
  if (eras_.empty()) return static_cast<model::Ns>(cupti_ns);
  auto era = eras_.end() - 1;
  while (era != eras_.begin() && era->first_cupti_ns > static_cast<std::int64_t>(cupti_ns)) --era;
  return static_cast<model::Ns>(cupti_ns + era->offset);
}

}  // namespace kernscope::record
