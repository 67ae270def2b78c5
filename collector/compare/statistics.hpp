// Tells a difference from noise. docs/compare.md gives the method.
#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

namespace kernscope::compare {

enum class Verdict { faster, slower, same, unclear };

std::string_view name_of(Verdict verdict);

inline constexpr double default_tolerance = 0.05;

/// The chance of a false alarm that each of several tests may have.
double risk_for_each(std::size_t tests);

/// The error of a sum of independent estimates.
class Uncertainty {
 public:
  void add(double variance, double degrees_of_freedom);

  /// Half the width of Welch's interval, which misses the truth with this chance.
  double margin(double risk) const;

 private:
  double variance_ = 0, variance_of_variance_ = 0;
};

/// How much longer something takes than it did.
struct Difference {
  double before = 0, after = 0;
  std::optional<double> margin;  // The true difference is within this of the one that was seen.
  bool from_runs = false;        // Else the margin knows nothing of the noise between runs.

  double amount() const { return after - before; }
};

Verdict judge(const Difference& difference, double tolerance);

/// Adds the error of the difference of the two means, times `weight`. False if neither side
/// repeats.
bool add_error_of_runs(std::span<const double> before, std::span<const double> after, double weight,
                       Uncertainty& uncertainty);

/// Of the means.
Difference difference_of_runs(std::span<const double> before, std::span<const double> after,
                              double risk);

/// None of these takes an empty list.
double mean(std::span<const double> values);
double median(std::vector<double> values);

/// Pearson's. Nothing for fewer than three pairs, or if either side is constant.
std::optional<double> correlation(std::span<const double> xs, std::span<const double> ys);

/// Whether unrelated values would correlate so strongly with less than this chance.
bool is_significant(double correlation, std::size_t pairs, double risk);

}  // namespace kernscope::compare
