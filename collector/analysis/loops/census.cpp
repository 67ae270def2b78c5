#include "analysis/loops/census.hpp"

#include <bit>
#include <cmath>

namespace kernscope::analysis::looping {
namespace {

constexpr Index min_crowd_iterations = 32;

/// 1, 2, 3, 4, 6, 8, 12 and so on each begin a class.
int class_of(Index gap) {
  const int octave = 63 - std::countl_zero(static_cast<std::uint64_t>(gap));
  return std::min(63, 2 * octave + static_cast<int>((2 * gap >> octave) & 1));
}

Index start_of_class(int number) {
  return (Index{2 + number % 2} << (number / 2)) / 2;
}

}  // namespace

std::vector<Index> Occurrences::burst_gaps() const {
  std::vector<Index> gaps;
  const int lowest = std::countr_zero(gap_classes);
  for (int number = 63 - std::countl_zero(gap_classes); number > lowest + 1; --number) {
    if ((gap_classes >> (number - 1) & 3) == 2) gaps.push_back(start_of_class(number));
  }
  return gaps;
}

void Census::take(const Sequence& sequence, Span span) {
  all_.clear();
  Index turns = 0, foreseen = 0;
  sequence.steps.scan(span.begin, span.end, [&](Index at, Step step) {
    turns += step.turn;
    foreseen += step.foreseen;
    std::uint32_t& place = places_[step.symbol];
    if (place >= all_.size() || all_[place].symbol != step.symbol) {
      place = static_cast<std::uint32_t>(all_.size());
      all_.push_back({.symbol = step.symbol, .count = 1, .first = at, .last = at});
      return true;
    }
    Occurrences& seen = all_[place];
    const Index gap = at - std::exchange(seen.last, at);
    ++seen.count;
    seen.widest_gap = std::max(seen.widest_gap, gap);
    seen.gap_classes |= std::uint64_t{1} << class_of(gap);
    return true;
  });
  turns_ = turns;
  foreseen_ = foreseen;
}

std::optional<Run> Census::crowd() const {
  std::vector<Occurrences> body;
  std::ranges::copy_if(all_, std::back_inserter(body),
                       [](const Occurrences& seen) { return seen.count >= min_crowd_iterations; });
  if (body.size() < 2) return std::nullopt;
  const Occurrences rarest = std::ranges::min(body, {}, &Occurrences::count);

  // Counts that arise by chance differ by about their square root.
  const double tolerance = std::sqrt(static_cast<double>(rarest.count)) / 4;
  Span span = rarest.span();
  Index operations = 0;
  for (const Occurrences& seen : body) {
    const Index over = seen.count % rarest.count;
    if (static_cast<double>(std::min(over, rarest.count - over)) > tolerance) return std::nullopt;
    if (4 * seen.span().overlap(rarest.span()) < 3 * rarest.span().size()) return std::nullopt;
    span = {std::min(span.begin, seen.first), std::max(span.end, seen.last + 1)};
    operations += seen.count;
  }
  if (20 * operations < 19 * span.size()) return std::nullopt;
  return Run{.span = span,
             .iterations = rarest.count,
             .marker = {rarest.symbol},
             .first_marker = rarest.first,
             .typical = {span.begin, span.begin + span.size() / rarest.count},
             .crowded = true};
}

}  // namespace kernscope::analysis::looping
