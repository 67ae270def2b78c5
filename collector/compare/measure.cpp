#include "compare/measure.hpp"

#include <cmath>
#include <numeric>
#include <utility>

namespace kernscope::compare {
namespace {

using analysis::Batches;

constexpr std::int64_t shortest_series = 4;

double total_of(const Batches& batches) {
  return std::accumulate(batches.sums().begin(), batches.sums().end(), 0.0);
}

/// The jackknife's error of a fit through batches: a batch that is most of the total fits itself,
/// and must not pass for precision.
class Residuals {
 public:
  void add(double residual, double share) {
    residual /= std::max(1 - share, 1e-9);
    variance_ += residual * residual;
    neighbour_products_ += residual * std::exchange(previous_, residual);
    squared_shares_ += share * share;
  }

  double variance() const { return variance_; }

  // Batches that drift together say less than as many independent ones. So few of them understate
  // their correlation by about 1 / count.
  void add_to(Uncertainty& uncertainty) const {
    if (variance_ == 0) return;
    const double count = 1 / squared_shares_;
    const double drift = std::clamp(neighbour_products_ / variance_ + 1 / count, 0.0, 0.7);
    uncertainty.add(variance_ * (1 + drift) / (1 - drift), std::max(1.0, count - 1));
  }

 private:
  double variance_ = 0, neighbour_products_ = 0, previous_ = 0, squared_shares_ = 0;
};

Residuals alone(const Batches& batches, double scale) {
  const double total = total_of(batches);
  Residuals residuals;
  for (std::size_t batch = 0; batch < batches.sums().size(); ++batch) {
    const double share =
        static_cast<double>(batches.count_in(batch)) / static_cast<double>(batches.count());
    residuals.add(scale * (batches.sums()[batch] - share * total), share);
  }
  return residuals;
}

// Levels of a search differ hugely, and alike in both runs. Only a ratio that varies is noise.
Residuals paired(const Batches& before, const Batches& after, double scale) {
  const double first = total_of(before), second = total_of(after),
               mean_total = (first + second) / 2;
  Residuals residuals;
  for (std::size_t batch = 0; batch < before.sums().size(); ++batch) {
    const double was = before.sums()[batch] / first, is = after.sums()[batch] / second;
    residuals.add(scale * mean_total * (is - was), (was + is) / 2);
  }
  return residuals;
}

// Pairing does harm if one series is steady and the other is small and noisy.
void add_pair(const Batches& before, const Batches& after, double scale, Uncertainty& uncertainty) {
  const Residuals both = paired(before, after, scale);
  const Residuals first = alone(before, scale), second = alone(after, scale);
  if (both.variance() <= 3 * (first.variance() + second.variance())) {
    return both.add_to(uncertainty);
  }
  first.add_to(uncertainty);
  second.add_to(uncertainty);
}

const Batches* partner_in(const Measure& other, const std::string& name, const Batches& batches,
                          double scale) {
  const auto found = other.series.find(name);
  const bool matches = found != other.series.end() && other.scale == scale &&
                       found->second->count() == batches.count();
  return matches ? found->second : nullptr;
}

double unrepeated_part(const Measure& measure) {
  double rest = measure.total;
  for (const auto& [name, batches] : measure.series) rest -= total_of(*batches);
  return rest * measure.scale;
}

}  // namespace

bool Measure::add_series(const std::string& name, const Batches& batches) {
  if (batches.count() < shortest_series || total_of(batches) <= 0) return false;
  series.emplace(name, &batches);
  return true;
}

Difference difference_within_runs(const Measure& before, const Measure& after, double risk) {
  Difference difference{before.total * before.scale, after.total * after.scale};
  if (before.series.empty() && after.series.empty()) return difference;
  Uncertainty uncertainty;
  for (const auto& [name, batches] : before.series) {
    if (const Batches* partner = partner_in(after, name, *batches, before.scale)) {
      add_pair(*batches, *partner, before.scale, uncertainty);
    } else {
      alone(*batches, before.scale).add_to(uncertainty);
    }
  }
  for (const auto& [name, batches] : after.series) {
    if (partner_in(before, name, *batches, after.scale) == nullptr) {
      alone(*batches, after.scale).add_to(uncertainty);
    }
  }
  difference.margin =
      uncertainty.margin(risk) + std::abs(unrepeated_part(after) - unrepeated_part(before));
  return difference;
}

}  // namespace kernscope::compare
