#include "import/clocks/offset.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

namespace kernscope::import {
namespace {

using model::Ns;
using Ends = std::span<const CollectiveEnd>;

// The first few ends of each side are sought among the other side's first thousand. A short stretch
// after each such pairing picks those that are worth following through the whole run.
constexpr std::size_t anchors = 4, reach = 1024, stretch = 24, followed = 6;

constexpr Ns resolution = 1000;  // Some traces have whole microseconds.
constexpr Ns widest_tolerance = 10'000'000;
constexpr double least_evidence = 14;  // One in a million, as thousands of pairings are tried.

Ns quantile(std::vector<Ns> values, double share) {
  const auto place = values.begin() + std::lround(share * static_cast<double>(values.size() - 1));
  std::ranges::nth_element(values, place);
  return *place;
}

Ns mean_spacing(Ends ends) {
  return std::max<Ns>(1, (ends.back().time - ends.front().time) / (std::ssize(ends) - 1));
}

/// Finds the end that is nearest to each of a rising series of times.
class Cursor {
 public:
  explicit Cursor(Ends ends) : ends_(ends) {}

  const CollectiveEnd& nearest(Ns time) {
    while (ends_.size() > 1 && ends_[1].time - time <= time - ends_[0].time) {
      ends_ = ends_.subspan(1);
    }
    return ends_.front();
  }

 private:
  Ends ends_;
};

struct Guess {
  Ns offset = 0;
  double misfit = 0;
};

struct Match : Offset {
  Ns scatter = 0;  // The median error once drift is taken out.
};

class Matcher {
 public:
  Matcher(Ends reference, Ends other)
      : reference_(reference),
        other_(other),
        spacing_(std::min(mean_spacing(reference), mean_spacing(other))),
        tolerance_(std::clamp<Ns>(spacing_ / 8, 1, widest_tolerance)) {}

  std::optional<Offset> best() const {
    std::vector<Match> matches;
    for (const Ns guess : promising_offsets()) {
      if (const std::optional<Match> match = follow(guess)) matches.push_back(*match);
    }
    if (matches.empty()) return std::nullopt;
    // A loop also matches itself some iterations later, and there may have more pairs. But only the
    // true match repeats each iteration's delays, and no clock is wrong by whole iterations.
    Ns scatter = std::ranges::max(matches, {}, &Match::evidence).scatter;
    for (const Match& match : matches) {
      if (match.pairs >= 8) scatter = std::min(scatter, match.scatter);
    }
    std::erase_if(matches, [&](const Match& match) { return match.scatter > scatter * 5 / 2; });
    return std::ranges::max(matches, {}, [&](const Match& match) {
      return std::pair(std::abs(match.ns) <= tolerance_ / 8, match.pairs);
    });
  }

 private:
  // How badly the ends fit that follow these two, if they are one collective's.
  double misfit(Ends reference, Ends other) const {
    const Ns offset = reference.front().time - other.front().time;
    Cursor cursor(reference);
    double sum = 0;
    for (std::size_t index = 1; index <= stretch; ++index) {
      Ns error = tolerance_;
      if (index < other.size()) {
        const Ns time = other[index].time + offset;
        error = std::min(error, std::abs(cursor.nearest(time).time - time));
      }
      sum += std::sqrt(static_cast<double>(error));
    }
    return sum;
  }

  std::vector<Ns> promising_offsets() const {
    std::vector<Guess> guesses;
    for (std::size_t row = 0; row < std::min(reach, reference_.size()); ++row) {
      const std::size_t columns = std::min(row < anchors ? reach : anchors, other_.size());
      for (std::size_t column = 0; column < columns; ++column) {
        if (reference_[row].name != other_[column].name) continue;
        guesses.push_back({reference_[row].time - other_[column].time,
                           misfit(reference_.subspan(row), other_.subspan(column))});
      }
    }
    if (guesses.empty()) return {};
    // That both began together, and that the clocks are right, are always worth a look.
    std::vector<Ns> offsets{
        guesses.front().offset,
        std::ranges::min(guesses, {}, [](const Guess& of) { return std::abs(of.offset); }).offset};
    const std::size_t count = std::min(followed, guesses.size());
    std::ranges::partial_sort(guesses, guesses.begin() + static_cast<std::ptrdiff_t>(count), {},
                              &Guess::misfit);
    for (const Guess& guess : std::span(guesses).first(count)) offsets.push_back(guess.offset);
    return offsets;
  }

  // The closest few pairs are judged against ends that fall anywhere. One pair is no evidence, as
  // it has set the offset.
  double evidence_of(std::vector<Ns> errors, std::int64_t tried) const {
    std::ranges::sort(errors);
    double best = 0, log_ways = 0;
    for (std::int64_t count = 1; count < std::ssize(errors); ++count) {
      log_ways += std::log(static_cast<double>(tried - count) / static_cast<double>(count));
      const double chance = 2 * static_cast<double>(std::max(errors[count], resolution)) /
                            static_cast<double>(spacing_);
      best = std::max(best, -log_ways - static_cast<double>(count) * std::log(chance));
    }
    return best;
  }

  std::optional<Match> follow(Ns offset) const {
    std::vector<Ns> differences, errors;
    std::int64_t tried = 0;
    Cursor cursor(reference_);
    for (const CollectiveEnd& end : other_) {
      const Ns time = end.time + offset;
      if (time < reference_.front().time - tolerance_) continue;
      if (time > reference_.back().time + tolerance_) break;
      ++tried;
      const CollectiveEnd& partner = cursor.nearest(time);
      const Ns error = partner.time - time;
      if (partner.name != end.name || std::abs(error) > tolerance_) continue;
      differences.push_back(partner.time - end.time);
      errors.push_back(std::abs(error));
      offset += error / 8;  // Clocks drift.
    }
    const double evidence = evidence_of(errors, tried);
    if (evidence < least_evidence) return std::nullopt;
    const Ns median = quantile(differences, 0.5);
    for (Ns& difference : differences) difference = std::abs(difference - median);
    return Match{{median, std::ssize(errors), quantile(differences, 0.5),
                  quantile(differences, 0.95), evidence},
                 std::max(quantile(errors, 0.5), resolution)};
  }

  Ends reference_, other_;
  Ns spacing_, tolerance_;
};

}  // namespace

std::optional<Offset> offset_between(Ends reference, Ends other) {
  if (reference.size() < 2 || other.size() < 2) return std::nullopt;
  return Matcher(reference, other).best();
}

}  // namespace kernscope::import
