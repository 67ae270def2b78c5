#include "analysis/loops/choice.hpp"

#include <span>

namespace kernscope::analysis::looping {
namespace {

/// Whether the coarse loop is only an optional step or a variant in the body of the fine one.
bool explains(const Reading& fine, const Reading& coarse) {
  if (fine.run.iterations <= coarse.run.iterations) return false;
  if (10 * fine.run.span.overlap(coarse.run.span) < 9 * coarse.run.span.size()) return false;

  // An outer loop that adds as much as the inner one holds is a loop in its own right.
  const Index body = fine.chain.typical.symbols;
  if (coarse.chain.typical.symbols >= 2 * body) return false;
  const bool steady = fine.chain.likeness >= 0.72 * static_cast<double>(fine.chain.pieces - 1);
  if (body < 3 && !steady) return false;

  // A true outer loop does its own work before or after the inner one, and not in its midst.
  const Index length = fine.chain.typical.span.size();
  if (coarse.chain.span().begin - fine.run.span.begin >= length &&
      fine.run.span.end - coarse.chain.span().end > length &&
      fine.run.iterations > 3 * coarse.run.iterations && !coarse.chain.marker.bursts()) {
    return true;
  }
  if (coarse.run.period != 0 && 20 * coarse.run.span.size() >= 19 * fine.run.span.size()) {
    return false;
  }
  return coarse.chain.marker.bursts() || coarse.chain.spread() > 0.65 ||
         fine.run.iterations < 2 * coarse.run.iterations ||
         10 * coarse.run.span.size() < 9 * fine.run.span.size();
}

/// The coarsest of the readings that cover most of what the first covers.
const Reading& best_rival(std::span<const Reading> readings) {
  const Span span = readings.front().run.span;
  std::vector<const Reading*> rivals;
  for (const Reading& reading : readings) {
    if (4 * reading.run.span.size() < 3 * span.size()) break;
    if (4 * reading.run.span.overlap(span) >= 3 * span.size()) rivals.push_back(&reading);
  }
  const Reading* best = nullptr;
  for (const Reading* rival : rivals) {
    const auto beats = [&](const Reading* other) { return explains(*other, *rival); };
    if (std::ranges::any_of(rivals, beats)) continue;
    // Rivals come largest first, so one that is not clearly coarser is the same loop, cut short.
    const auto pace = [](const Run& run) {
      return static_cast<double>(run.span.size()) / static_cast<double>(run.iterations);
    };
    if (best == nullptr || pace(rival->run) > 1.3 * pace(best->run) ||
        (rival->run.period != 0 && best->run.period == 0 &&
         rival->run.iterations + 1 >= best->run.iterations &&
         rival->run.iterations <= best->run.iterations && rival->run.iterations > 8)) {
      best = rival;
    }
  }
  return best != nullptr ? *best : readings.front();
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
    if (most_taken(run.span) == 0) runs.push_back(run);

    // One that only touches a larger loop waits for the next round, and so do the loops inside it.
    taken.push_back(run.span);
  }
  return runs;
}

}  // namespace kernscope::analysis::looping
