#pragma once

#include "analysis/loops/chains.hpp"

namespace kernscope::analysis::looping {

/// A chain runs from marker to marker, but its loop begins before the first and ends after the
/// last. This finds where.
class EndFinder {
 public:
  explicit EndFinder(std::size_t symbols) : symbols_(symbols) {}

  Run run_of(const Sequence& sequence, const Chain& chain, Span bounds);

 private:
  static constexpr std::size_t pair_slots = 1 << 16;

  Run loose_run(const Sequence& sequence, const Chain& chain, Span bounds);
  void learn(const Sequence& sequence, Span span);
  Index reach(const Sequence& sequence, Index from, Index direction, Index limit, Marker marker);

  // What the iterations near one end hold: symbols, and pairs of neighbours.
  Marks symbols_, pairs_{pair_slots};
};

}  // namespace kernscope::analysis::looping
