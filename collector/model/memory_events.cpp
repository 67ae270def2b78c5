#include "model/memory_events.hpp"

namespace kernscope::model {

bool TensorTotals::are_news(TrackId track, const Change& change) {
  // In a longer pause another thread may have changed the totals, and this one changed them back.
  constexpr Ns short_pause = 100'000;
  const auto [entry, is_first] = last_.try_emplace(track, change);
  const Change last = entry->second;
  entry->second = change;
  return is_first || change.reserved != last.reserved ||
         change.allocated_before != last.allocated_before + last.bytes ||
         change.time - last.time > short_pause;
}

}  // namespace kernscope::model
