#include "compare/measure.hpp"

#include <cmath>
#include <numeric>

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
    variance_ += std::pow(residual / std::max(1 - share, 1e-9), 2);
    squared_shares_ += share * share;
  }

  void add_to(Uncertainty& uncertainty) const {
    uncertainty.add(variance_, std::max(1.0, 1 / squared_shares_ - 1));
  }

 private:
  double variance_ = 0, squared_shares_ = 0;
};

void add_alone(const Batches& batches, double scale, Uncertainty& uncertainty) {
  const double total = total_of(batches);
  Residuals residuals;
  for (std::size_t batch = 0; batch < batches.sums().size(); ++batch) {
    const double share =
        static_cast<double>(batches.count_in(batch)) / static_cast<double>(batches.count());
    residuals.add(scale * (batches.sums()[batch] - share * total), share);
  }
  residuals.add_to(uncertainty);
}

// Levels of a search differ hugely, and alike in both runs. Only a ratio that varies is noise.
void add_paired(const Batches& before, const Batches& after, double scale,
                Uncertainty& uncertainty) {
  const double first = total_of(before), second = total_of(after), both = first + second;
  Residuals residuals;
  for (std::size_t batch = 0; batch < before.sums().size(); ++batch) {
    const double was = before.sums()[batch], is = after.sums()[batch], share = (was + is) / both;
    residuals.add(scale * ((is - was) - share * (second - first)), share);
  }
  residuals.add_to(uncertainty);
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
      add_paired(*batches, *partner, before.scale, uncertainty);
    } else {
      add_alone(*batches, before.scale, uncertainty);
    }
  }
  for (const auto& [name, batches] : after.series) {
    if (partner_in(before, name, *batches, after.scale) == nullptr) {
      add_alone(*batches, after.scale, uncertainty);
    }
  }
  difference.margin =
      uncertainty.margin(risk) + std::abs(unrepeated_part(after) - unrepeated_part(before));
  return difference;
}

}  // namespace kernscope::compare
