#include "analysis/loops/ends.hpp"

#include <cmath>

namespace kernscope::analysis::looping {
namespace {

// Below this length, an odd first or last piece is set-up or tear-down that shares some names.
constexpr Index short_body = 32;
constexpr Index rich_body = 16;  // Distinct symbols.

model::Ns pause_before(const Sequence& sequence, Index at) {
  return std::max<model::Ns>(0, sequence.details[at].start - sequence.details[at - 1].end);
}

/// Nothing within a factor of two, and then the more, the further apart the times are.
double unlikeness(model::Ns a, model::Ns b) {
  const auto scale = [](model::Ns time) {
    return std::log2(1000 + std::max(0.0, static_cast<double>(time)));
  };
  return std::max(0.0, std::abs(scale(a) - scale(b)) - 1);
}

/// How little an operation at a loop's end resembles its twin in the neighbouring iteration.
double strangeness(const Sequence& sequence, Index at, Index twin) {
  const Index inward = twin > at ? 1 : 0;
  const Detail mine = sequence.details[at], twins = sequence.details[twin];
  return (mine.size != twins.size) + unlikeness(mine.end - mine.start, twins.end - twins.start) +
         unlikeness(pause_before(sequence, at + inward), pause_before(sequence, twin + inward));
}

/// Programmers end an iteration with a read-back, begin one with an upload or a memset, and do
/// not cut a row of equal operations.
double awkwardness(const Sequence& sequence, Span span) {
  const auto reads = [&](Index at) {
    return sequence.label(at).direction == model::Direction::device_to_host;
  };
  const auto prepares = [&](Index at) {
    return sequence.label(at).kind != model::Kind::kernel && !reads(at);
  };
  return 2 * (sequence[span.begin] == sequence[span.end - 1]) + 2 * reads(span.begin) +
         0.5 * prepares(span.end - 1);
}

/// The span is `slack` operations more than whole iterations. Drops them from either end or both.
Span without_slack(const Sequence& sequence, Span span, Index slack, Index first_length,
                   Index last_length) {
  Span best{span.begin, span.end - slack};
  if (slack == 0) return best;
  double least = awkwardness(sequence, best), cost = 0;
  for (Span moved = best; moved.end < span.end;) {
    const Index first_twin = std::min(moved.begin + first_length, span.end - 2);
    const Index last_twin = std::max(moved.end - last_length, span.begin + 1);
    cost += strangeness(sequence, moved.end++, last_twin) -
            strangeness(sequence, moved.begin++, first_twin);
    const double total = cost + awkwardness(sequence, moved);
    if (total >= least) continue;
    least = total;
    best = moved;
  }
  return best;
}

/// The pieces that are all the same, if at most an odd one at either end is not.
std::optional<Span> uniform_part(const Chain& chain) {
  if (chain.changes == 0) return chain.span();
  const bool odd_first = chain.first.fingerprint != chain.second.fingerprint;
  const bool odd_last = chain.last.fingerprint != chain.last_but_one.fingerprint;
  if (chain.pieces - chain.changes < 3 || chain.changes != odd_first + odd_last ||
      chain.second.span.size() >= short_body) {
    return std::nullopt;
  }
  return Span{(odd_first ? chain.second : chain.first).span.begin,
              (odd_last ? chain.last_but_one : chain.last).span.end};
}

/// Takes in what the run dropped of `matched`, where that is too much to be a chance likeness.
Run with_parts(Run run, const Chain& chain, Span matched) {
  if (chain.typical.symbols >= rich_body && matched.size() - run.span.size() >= short_body) {
    run.part_before = run.span.begin - matched.begin;
    run.part_after = matched.end - run.span.end;
  }
  return run;
}

Run exact_run(const Sequence& sequence, const Chain& chain, Span span, Span bounds) {
  const Index period = chain.second.span.size();
  while (span.begin > bounds.begin &&
         sequence[span.begin - 1] == sequence[span.begin - 1 + period]) {
    --span.begin;
  }
  while (span.end < bounds.end && sequence[span.end] == sequence[span.end - period]) ++span.end;
  const Index iterations = span.size() / period;
  const Span matched = span;
  if (iterations > 1) span = without_slack(sequence, span, span.size() % period, period, period);
  const Run run{.span = span,
                .iterations = iterations,
                .period = period,
                .marker = chain.marker,
                .typical = {span.begin, span.begin + period}};
  return with_parts(run, chain, matched);
}

/// The run holds part of an iteration too. That is its end, unless the capture began in the midst
/// of one, which shows in a longer pause where the iterations would then meet.
Run without_part(const Sequence& sequence, const Chain& chain, Run run) {
  const Span inner = chain.span();
  const Index early_end =
      std::max(inner.end - (inner.begin - run.span.begin), chain.last.span.begin + 1);
  const Index late_begin = std::min(inner.begin + (run.span.end - inner.end), chain.first.span.end);
  --run.iterations;
  if (run.span.begin == 0 &&
      pause_before(sequence, late_begin) / 2 > pause_before(sequence, early_end)) {
    run.span.begin = late_begin;
    run.first_marker = chain.first.span.end;
  } else {
    run.span.end = early_end;
  }
  return run;
}

/// The most operations, up to `limit`, with which the span both begins and ends.
Index border(const Sequence& sequence, Span span, Index limit) {
  for (Index length = std::min<Index>(limit, 64); length > 0; --length) {
    Index same = 0;
    while (same < length && sequence[span.begin + same] == sequence[span.end - length + same])
      ++same;
    if (same == length) return length;
  }
  return 0;
}

}  // namespace

Run EndFinder::run_of(const Sequence& sequence, const Chain& chain, Span bounds) {
  const std::optional<Span> uniform = uniform_part(chain);
  if (!uniform) return loose_run(sequence, chain, bounds);
  const Run exact = exact_run(sequence, chain, *uniform, bounds);
  if (exact.iterations > chain.pieces || (chain.pieces > 2 && exact.period < short_body)) {
    return exact;
  }
  const Run loose = loose_run(sequence, chain, bounds);
  return loose.iterations > exact.iterations ? loose : exact;
}

// What lies before the first marker and after the last makes one more iteration, if it is whole.
Run EndFinder::loose_run(const Sequence& sequence, const Chain& chain, Span bounds) {
  const Span inner = chain.span();
  const bool even = 4 * chain.longest <= 5 * chain.shortest;
  const Index limit = even ? chain.longest - 1 : 4 * chain.longest;
  const Index sample = std::min(inner.size(), std::max<Index>(256, 2 * chain.longest));

  learn(sequence, {inner.begin, inner.begin + sample});
  const Index head =
      reach(sequence, inner.begin, -1, std::min(limit, inner.begin - bounds.begin), chain.marker);
  learn(sequence, {inner.end - sample, inner.end});
  const Index tail =
      1 + reach(sequence, inner.end, 1, std::min(limit, bounds.end - inner.end - 1), chain.marker);

  Run run{.span = {inner.begin - head, inner.end + tail},
          .iterations = chain.pieces + 1,
          .marker = chain.marker,
          .first_marker = inner.begin,
          .typical = chain.typical.span};
  const Index needed_percent = chain.shortest >= short_body ? 80 : 65;
  if (100 * (head + tail) < needed_percent * chain.shortest) {
    return with_parts(without_part(sequence, chain, run), chain, run.span);
  }
  const Index most = std::min(head, tail - 1);
  Index slack = border(sequence, run.span, std::min(most, head + tail - chain.shortest));
  if (even && 10 * (head + tail - slack) > 11 * chain.longest) {
    slack = std::min(most, head + tail - chain.longest);
  }
  run.span =
      without_slack(sequence, run.span, slack, chain.first.span.size(), chain.last.span.size());
  return run;
}

void EndFinder::learn(const Sequence& sequence, Span span) {
  symbols_.clear();
  pairs_.clear();
  for (Index at = span.begin; at < span.end; ++at) {
    symbols_.add(sequence[at]);
    pairs_.add(mix(mix(0, sequence[at]), sequence[at + 1]) % pair_slots);
  }
}

// How far the operations beside a marker look like the loop's. A few strange ones may lie between.
Index EndFinder::reach(const Sequence& sequence, Index from, Index direction, Index limit,
                       Marker marker) {
  Index best = 0, best_score = 0, score = 0;
  for (Index length = 1; length <= limit && score > best_score - 16 - limit / 8; ++length) {
    const Index at = from + direction * length;
    const Symbol symbol = sequence[at];
    if (symbol == marker.symbol && !marker.bursts()) break;
    const Index left = std::min(at, at - direction);
    const bool known_pair =
        pairs_.has(mix(mix(0, sequence[left]), sequence[left + 1]) % pair_slots);
    score += !symbols_.has(symbol) ? -3 : known_pair ? 2 : -1;
    if (score <= best_score) continue;
    best = length;
    best_score = score;
  }
  return best;
}

}  // namespace kernscope::analysis::looping
