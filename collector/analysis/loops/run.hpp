#pragma once

#include "analysis/loops/sequence.hpp"

namespace kernscope::analysis::looping {

/// What happens once in an iteration: a symbol, or the first of a burst of that symbol.
struct Marker {
  Symbol symbol = 0;
  Index min_gap = 1;  // From the symbol's previous occurrence.

  bool bursts() const { return min_gap > 1; }

  /// The first one after the occurrence at `at`, or else `limit`.
  Index next(const Sequence& sequence, Index at, Index limit) const {
    Index previous = at;
    return sequence.steps.scan(at + 1, limit, [&](Index here, Step step) {
      return step.symbol != symbol || here - std::exchange(previous, here) < min_gap;
    });
  }
};

/// One execution of a loop.
struct Run {
  Span span;
  Index iterations = 0;
  Index period = 0;  // If all iterations are the same, their length. Otherwise the markers tell.
  Marker marker;
  Index first_marker = 0;
  Span typical;          // The length and the symbols of a typical iteration, in any phase.
  bool crowded = false;  // Iterations overlap, so that they have no boundaries of their own.

  // Operations before and after the span that are part of an iteration, as where a capture began.
  Index part_before = 0, part_after = 0;

  Span extent() const { return {span.begin - part_before, span.end + part_after}; }

  void shift(Index by) {
    span = {span.begin + by, span.end + by};
    typical = {typical.begin + by, typical.end + by};
    first_marker += by;
  }
};

/// The iterations of a run, one after the other.
class Iterations {
 public:
  Iterations(const Sequence& sequence, const Run& run)
      : sequence_(sequence), run_(run), begin_(run.span.begin), marker_(run.first_marker) {}

  bool done() const { return count_ == run_.iterations; }

  Span next() {
    const Index end = ++count_ == run_.iterations ? run_.span.end
                      : run_.period != 0          ? begin_ + run_.period
                                                  : boundary();
    return {std::exchange(begin_, end), end};
  }

 private:
  Index boundary();

  const Sequence& sequence_;
  const Run& run_;
  Index begin_, marker_;
  Index count_ = 0;
};

}  // namespace kernscope::analysis::looping
