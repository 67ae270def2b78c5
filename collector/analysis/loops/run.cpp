#include "analysis/loops/run.hpp"

namespace kernscope::analysis::looping {

// The place between two markers that looks most like the run's own end and beginning.
Index Iterations::boundary() {
  const Index low = marker_ + 1;
  const Index high = marker_ = run_.marker.next(sequence_, marker_, run_.span.end - 1);
  const Index lead = run_.first_marker - run_.span.begin;
  if (lead == 0 || run_.crowded) return high;

  const Symbol opening = sequence_[run_.span.begin], closing = sequence_[run_.span.end - 1];
  const Index expected = std::max(low, high - lead);
  Index best = expected;
  int best_likeness = 0;
  for (Index away = 0; away <= high - low && best_likeness < 3; ++away) {
    for (const Index at : {expected - away, expected + away}) {
      if (at < low || at > high) continue;
      const int likeness = 2 * (sequence_[at] == opening) + (sequence_[at - 1] == closing);
      if (likeness <= best_likeness) continue;
      best = at;
      best_likeness = likeness;
    }
  }
  return best;
}

}  // namespace kernscope::analysis::looping
