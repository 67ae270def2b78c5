#include "compare/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "compare/student.hpp"

namespace kernscope::compare {
namespace {

double size_of(std::span<const double> values) {
  return static_cast<double>(values.size());
}

double covariance(std::span<const double> xs, std::span<const double> ys) {
  const double x_mean = mean(xs), y_mean = mean(ys);
  double sum = 0;
  for (std::size_t index = 0; index < xs.size(); ++index) {
    sum += (xs[index] - x_mean) * (ys[index] - y_mean);
  }
  return sum / (size_of(xs) - 1);
}

bool is_constant(std::span<const double> values) {
  const auto [least, most] = std::ranges::minmax(values);
  return most - least <= 1e-12 * std::abs(most);
}

}  // namespace

std::string_view name_of(Verdict verdict) {
  constexpr std::string_view names[] = {"faster", "slower", "same", "unclear"};
  return names[static_cast<int>(verdict)];
}

double risk_for_each(std::size_t tests) {
  return 0.01 / static_cast<double>(std::max<std::size_t>(tests, 1));
}

void Uncertainty::add(double variance, double degrees_of_freedom) {
  variance_ += variance;
  variance_of_variance_ += variance * variance / degrees_of_freedom;
}

double Uncertainty::margin(double risk) const {
  if (variance_of_variance_ <= 0) return 0;
  return critical_t(variance_ * variance_ / variance_of_variance_, risk) * std::sqrt(variance_);
}

Verdict judge(const Difference& difference, double tolerance) {
  const double size = std::abs(difference.amount()), allowed = tolerance * difference.before;
  if (!difference.margin) return size == 0 ? Verdict::same : Verdict::unclear;
  const double margin = *difference.margin;
  if (size + margin <= allowed) return Verdict::same;
  // Single runs hide the noise between runs, so the tolerance has to stand in for it.
  const double needed = difference.from_runs ? std::max(allowed, margin) : allowed + margin;
  if (size <= needed) return Verdict::unclear;
  return difference.amount() > 0 ? Verdict::slower : Verdict::faster;
}

bool add_error_of_runs(std::span<const double> before, std::span<const double> after, double weight,
                       Uncertainty& uncertainty) {
  if (before.size() < after.size()) std::swap(before, after);
  if (before.size() < 2) return false;
  const double variance = weight * weight * covariance(before, before);
  if (after.size() > 1) {
    uncertainty.add(variance / size_of(before), size_of(before) - 1);
    uncertainty.add(weight * weight * covariance(after, after) / size_of(after),
                    size_of(after) - 1);
  } else {
    // If nothing changed, the lone run is as noisy as the others.
    uncertainty.add(variance / size_of(before) + variance, size_of(before) - 1);
  }
  return true;
}

Difference difference_of_runs(std::span<const double> before, std::span<const double> after,
                              double risk) {
  Difference difference{mean(before), mean(after)};
  Uncertainty uncertainty;
  difference.from_runs = add_error_of_runs(before, after, 1, uncertainty);
  if (difference.from_runs) difference.margin = uncertainty.margin(risk);
  return difference;
}

double mean(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / size_of(values);
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return std::midpoint(values[(values.size() - 1) / 2], values[values.size() / 2]);
}

std::optional<double> correlation(std::span<const double> xs, std::span<const double> ys) {
  if (xs.size() < 3 || is_constant(xs) || is_constant(ys)) return std::nullopt;
  const double r =
      covariance(xs, ys) / std::sqrt(covariance(xs, xs)) / std::sqrt(covariance(ys, ys));
  return std::isfinite(r) ? std::optional(std::clamp(r, -1.0, 1.0)) : std::nullopt;
}

bool is_significant(double correlation, std::size_t pairs, double risk) {
  const auto freedom = static_cast<double>(pairs - 2);
  const double t = critical_t(freedom, risk);
  return std::abs(correlation) > t / std::sqrt(freedom + t * t);
}

}  // namespace kernscope::compare
