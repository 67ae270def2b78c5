#include "analysis/loops/search.hpp"

namespace kernscope::analysis::looping {
namespace {

constexpr int max_rounds = 6;
constexpr std::size_t max_runs = 1024;
constexpr Index passes_per_kind = 12;  // For even symbols, for uneven ones, and for bursts.
constexpr Index passes_per_count = 2;
constexpr Index min_body_of_two = 8;  // Of a loop with two iterations.
constexpr Index min_loose_operations = 24;

template <typename Item, typename SpanOf>
void keep_largest(std::vector<Item>& items, const SpanOf& span_of) {
  if (items.size() <= max_runs) return;
  std::ranges::stable_sort(items, std::greater(),
                           [&](const Item& item) { return span_of(item).size(); });
  items.resize(max_runs);
}

/// Whether the two symbols take turns throughout, so that either marks the same iterations.
bool in_step(const Occurrences& a, const Occurrences& b) {
  const Index near = 2 * a.mean_gap();
  return a.count == b.count && std::abs(a.first - b.first) < near &&
         std::abs(a.last - b.last) < near && 4 * std::abs(a.widest_gap - b.widest_gap) <= near;
}

/// The symbols that are worth a pass, rarest first, as the rarest mark the outermost loops.
std::vector<Occurrences> markers_of(const std::vector<Occurrences>& repeated, Span span) {
  std::vector<Occurrences> chosen;
  Index work = 0;
  for (const Occurrences& seen : repeated) {
    if (chosen.empty() || chosen.back().count != seen.count) {
      work = 0;
    } else if (work >= passes_per_count * span.size() ||
               (seen.count > 3 && in_step(chosen.back(), seen))) {
      continue;
    }
    work += seen.span().size();
    chosen.push_back(seen);
  }
  return chosen;
}

}  // namespace

std::vector<Run> Search::runs_in(const Sequence& sequence, Span span) {
  const auto start_of = [](const Run& run) { return run.span.begin; };
  std::vector<Run> runs;
  std::vector<Span> open{span};
  for (int round = 0; round < max_rounds && !open.empty(); ++round) {
    for (const Span& part : std::exchange(open, {})) {
      if (part.size() < min_loop_operations) continue;
      std::vector<Run> found = one_round(sequence, part);
      if (found.empty()) continue;
      std::ranges::sort(found, {}, start_of);
      Index begin = part.begin;
      for (const Run& run : found) {
        open.push_back({std::exchange(begin, run.extent().end), run.extent().begin});
        runs.push_back(run);
      }
      open.push_back({begin, part.end});
      if (runs.size() > 2 * max_runs) keep_largest(runs, std::mem_fn(&Run::span));
      if (open.size() > 2 * max_runs) keep_largest(open, std::identity());
    }
  }
  keep_largest(runs, std::mem_fn(&Run::span));
  std::ranges::sort(runs, {}, start_of);
  return runs;
}

std::vector<Run> Search::one_round(const Sequence& sequence, Span span) {
  census_.take(sequence, span);
  try_markers(sequence, span);
  std::vector<Run> runs = choose(std::exchange(readings_, {}));

  // In a crowd, the order of operations gives only scraps of loops, or a loop of chance bursts.
  const std::optional<Run> crowd = census_.crowd();
  if (!crowd) return runs;
  const auto orderly = [&](const Run& run) {
    if (run.period != 0) return 3 * run.span.overlap(crowd->span) >= crowd->span.size();
    return 10 * run.span.overlap(crowd->span) >= 9 * crowd->span.size() && !run.marker.bursts();
  };
  if (std::ranges::any_of(runs, orderly)) return runs;
  return {*crowd};
}

void Search::try_markers(const Sequence& sequence, Span span) {
  whole_.reset();
  repeated_.clear();
  std::ranges::copy_if(census_.all(), std::back_inserter(repeated_),
                       [](const Occurrences& seen) { return seen.count > 1; });
  std::ranges::stable_sort(repeated_, {}, &Occurrences::count);
  const std::vector<Occurrences> markers = markers_of(repeated_, span);
  for (const bool even : {true, false}) {
    Index budget = passes_per_kind * span.size();
    for (const Occurrences& seen : markers) {
      if (seen.evenly_spread() != even || budget <= 0) continue;
      // Once a loop covers the span, a finer one matters only if it might explain that loop.
      if (whole_ && seen.count > whole_->run.iterations &&
          (!even || 2 * (seen.mean_gap() + 1) <= whole_->chain.typical.symbols)) {
        continue;
      }
      budget -= seen.span().size();
      try_marker(sequence, span, {seen.symbol});
    }
  }
  Index budget = passes_per_kind * span.size();
  for (const Occurrences& seen : markers) {
    for (const Index gap : seen.burst_gaps()) {
      // Against the mean iteration: where long and short ones take turns, neither is typical.
      const bool is_finer =
          whole_ && seen.widest_gap * whole_->run.iterations <= whole_->run.span.size();
      if (budget <= 0 || is_finer) break;
      budget -= seen.span().size();
      try_marker(sequence, span, {seen.symbol, gap});
    }
  }
}

void Search::try_marker(const Sequence& sequence, Span span, Marker marker) {
  const Index occurrences = census_.of(marker.symbol).count;
  const Index peers = std::ranges::upper_bound(repeated_, occurrences, {}, &Occurrences::count) -
                      std::ranges::lower_bound(repeated_, occurrences, {}, &Occurrences::count);
  Span bounds = span;
  chains_.find(sequence, census_, marker, [&](const Chain& chain) {
    // A lone piece is worth a look only where there are few, which also keeps the pass linear.
    if (chain.pieces == 1 &&
        (chain.longest < min_body_of_two || (occurrences > 4 && 8 * chain.longest < span.size()))) {
      return;
    }
    if (chain.span().size() + chain.longest < min_loop_operations) return;
    if (chain.pieces < 3 && 2 * chain.shortest < chain.longest) return;
    if (chain.pieces < 8 && chain.mean_likeness() < 0.7) return;
    const Run run = ends_.run_of(sequence, chain, bounds);
    if (!beyond_chance(sequence, run)) return;
    bounds.begin = chain.span().end;

    readings_.push_back({chain, run, occurrences == run.iterations ? peers : 0});
    if (20 * run.span.size() >= 19 * span.size() &&
        (!whole_ || run.iterations < whole_->run.iterations)) {
      whole_ = readings_.back();
    }
    if (readings_.size() > 2 * max_runs) {
      keep_largest(readings_, [](const Reading& reading) { return reading.run.span; });
    }
  });
}

bool Search::beyond_chance(const Sequence& sequence, const Run& run) {
  if (run.iterations < 2) return false;
  const Index length = run.span.size() / run.iterations;
  const Index caution = census_.disorderly() ? 4 : 1;
  if (run.iterations == 2 && length < min_body_of_two) return false;
  if (run.period != 0) return run.span.size() - length >= caution * (min_loop_operations - 1);
  if (run.span.size() < caution * min_loose_operations) return false;

  // The first iteration cannot be foreseen, and a sample of the others is enough.
  const Index begin = run.span.begin + length;
  const Index end = std::min(run.span.end, begin + std::max<Index>(4096, length));
  Index symbols = 0, turns = 0, foreseen = 0;
  seen_.clear();
  for (Index at = begin; at < end; ++at) {
    const Step step = sequence.steps[at];
    symbols += seen_.add(step.symbol);
    turns += step.turn;
    foreseen += step.foreseen;
  }
  const bool long_rows = 4 * turns < end - begin && !census_.disorderly();
  if (symbols <= 2 || long_rows) return true;
  const double luck = 1 / static_cast<double>(symbols - 1);
  return static_cast<double>(foreseen) >= (luck + 0.3 * (1 - luck)) * static_cast<double>(turns);
}

}  // namespace kernscope::analysis::looping
