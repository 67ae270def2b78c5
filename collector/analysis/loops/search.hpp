#pragma once

#include "analysis/loops/choice.hpp"
#include "analysis/loops/ends.hpp"

namespace kernscope::analysis::looping {

/// Fewer operations make no loop.
inline constexpr Index min_loop_operations = 7;

/// Finds the outermost loops of a span, in a bounded number of passes over it.
class Search {
 public:
  explicit Search(std::size_t symbols)
      : census_(symbols), chains_(symbols), ends_(symbols), seen_(symbols) {}

  /// In order. Of very many, the largest.
  std::vector<Run> runs_in(const Sequence& sequence, Span span);

 private:
  std::vector<Run> one_round(const Sequence& sequence, Span span);
  void try_markers(const Sequence& sequence, Span span);
  void try_marker(const Sequence& sequence, Span span, Marker marker);
  bool beyond_chance(const Sequence& sequence, const Run& run);

  Census census_;
  ChainFinder chains_;
  EndFinder ends_;
  Marks seen_;
  std::vector<Occurrences> repeated_;  // Rarest first.
  std::vector<Reading> readings_;
  std::optional<Reading> whole_;  // The coarsest reading so far that covers the span.
};

}  // namespace kernscope::analysis::looping
