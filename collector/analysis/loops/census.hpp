#pragma once

#include <optional>

#include "analysis/loops/run.hpp"

namespace kernscope::analysis::looping {

/// Where one symbol occurs.
struct Occurrences {
  Symbol symbol = 0;
  Index count = 0, first = 0, last = 0;
  Index widest_gap = 0;
  std::uint64_t gap_classes = 0;  // A bit for each half octave in which a gap falls.

  Span span() const { return {first, last + 1}; }
  Index mean_gap() const { return (last - first) / std::max<Index>(1, count - 1); }
  bool evenly_spread() const { return widest_gap <= 4 * mean_gap(); }

  /// Lengths that lie between its short gaps and its long ones, longest first.
  std::vector<Index> burst_gaps() const;
};

/// The symbols of one span.
class Census {
 public:
  explicit Census(std::size_t symbols) : places_(symbols) {}

  void take(const Sequence& sequence, Span span);

  /// In order of appearance.
  const std::vector<Occurrences>& all() const { return all_; }
  const Occurrences& of(Symbol symbol) const { return all_[places_[symbol]]; }

  /// Whether the span is long and has so little order that short repeats arise by chance.
  bool disorderly() const { return turns_ > 200 && 5 * foreseen_ < 3 * turns_; }

  /// The loop of many threads, whose operations come in no order but in whole multiples.
  std::optional<Run> crowd() const;

 private:
  std::vector<std::uint32_t> places_;
  std::vector<Occurrences> all_;
  Index turns_ = 0, foreseen_ = 0;
};

}  // namespace kernscope::analysis::looping
