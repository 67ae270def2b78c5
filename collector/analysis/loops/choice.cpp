#include "analysis/loops/choice.hpp"

#include <span>

namespace kernscope::analysis::looping {
namespace {

// Readings whose iterations differ less in length than this are of the same loop.
constexpr double same_pace = 1.3;

double share(Index part, Index whole) {
  return static_cast<double>(part) / static_cast<double>(whole);
}

double pace(const Reading& reading) {
  return share(reading.run.span.size(), reading.run.iterations);
}

/// Whether the coarse loop is only an optional step or a variant in the body of the fine one.
bool explains(const Reading& fine, const Reading& coarse) {
  const Span inner = fine.run.span, outer = coarse.run.span;
  if (pace(coarse) < same_pace * pace(fine) || share(inner.overlap(outer), outer.size()) < 0.9) {
    return false;
  }

  // An outer loop that adds as much as the inner one holds is a loop in its own right.
  const Index body = fine.chain.typical.symbols, added = coarse.chain.typical.symbols - body;
  if (added >= body || (body < 3 && fine.chain.mean_likeness() < 0.72)) return false;

  // A true outer loop does its own work before or after the inner one, and not in its midst.
  const Index length = fine.chain.typical.span.size();
  const bool amid = coarse.chain.span().begin - inner.begin >= length &&
                    inner.end - coarse.chain.span().end > length;
  const bool bursts = coarse.chain.marker.bursts();
  if (amid && added <= 2 && !bursts && pace(coarse) > 3 * pace(fine) &&
      fine.chain.mean_likeness() > 0.9) {
    return true;
  }

  const double covered = share(outer.size(), inner.size());
  if (covered >= 0.95 && coarse.run.period != 0) return false;
  if (covered >= 0.8 && (added > 2 || coarse.chain.pieces > 4) && coarse.chain.spread() < 0.15) {
    return false;
  }

  // A step that is taken by chance comes at uneven intervals, and at times twice in a row.
  return bursts || covered < 0.9 || coarse.chain.spread() > 0.65 ||
         coarse.chain.shortest < 2 * length;
}

/// Lower is better, among readings of one loop that spans about `size` operations.
double flaws(const Reading& reading, Index size) {
  const double uncovered = 2 - share(reading.run.span.size() + reading.run.extent().size(), size);
  if (reading.run.period != 0) return uncovered - 0.1;
  const Chain& chain = reading.chain;
  return uncovered + chain.spread() + (1 - chain.mean_likeness()) + 0.5 * chain.marker.bursts() +
         0.01 * (reading.run.first_marker != reading.run.span.begin) -
         0.02 * static_cast<double>(std::min<Index>(reading.peers, 5));
}

/// The coarsest true loop among the readings that cover most of what the first covers.
const Reading& best_rival(std::span<const Reading> readings) {
  const Span span = readings.front().run.span;
  std::vector<const Reading*> rivals, real;
  for (const Reading& reading : readings) {
    if (share(reading.run.span.size(), span.size()) < 0.75) break;
    if (share(reading.run.span.overlap(span), span.size()) >= 0.75) rivals.push_back(&reading);
  }
  double coarsest = 0;
  for (const Reading* rival : rivals) {
    const auto beats = [&](const Reading* other) { return explains(*other, *rival); };
    if (std::ranges::any_of(rivals, beats)) continue;
    real.push_back(rival);
    coarsest = std::max(coarsest, pace(*rival));
  }
  std::erase_if(real, [&](const Reading* rival) { return same_pace * pace(*rival) < coarsest; });
  return *std::ranges::min(real, {},
                           [&](const Reading* rival) { return flaws(*rival, span.size()); });
}

}  // namespace

std::vector<Run> choose(std::vector<Reading> readings) {
  std::ranges::stable_sort(readings, std::greater(),
                           [](const Reading& reading) { return reading.run.span.size(); });
  std::vector<Run> runs;
  std::vector<Span> taken;
  const auto most_taken = [&](Span span) {
    Index most = 0;
    for (const Span& other : taken) most = std::max(most, other.overlap(span));
    return most;
  };
  for (std::size_t next = 0; next < readings.size(); ++next) {
    const Span span = readings[next].run.span;
    if (2 * most_taken(span) >= span.size()) continue;
    const Run& run = best_rival(std::span(readings).subspan(next)).run;
    if (most_taken(run.extent()) == 0) runs.push_back(run);

    // One that only touches a larger loop waits for the next round, and so do the loops inside it.
    taken.push_back(run.extent());
  }
  return runs;
}

}  // namespace kernscope::analysis::looping
