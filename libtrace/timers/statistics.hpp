// What a benchmark concludes from its samples.
#pragma once

#include <optional>
#include <span>

#include "kernscope/kernscope.h"

namespace kernscope::timers {

/// The standard deviation of a sample over its mean, kept up to date.
class Noise {
 public:
  void add(double value);
  std::size_t count() const { return count_; }

  /// NaN for fewer than two values.
  double value() const;

 private:
  std::size_t count_ = 0;
  double mean_ = 0, squares_ = 0;
};

/// The largest k for which the kth smallest and kth largest of `count` values enclose the median
/// of any distribution with 95% confidence; 0 if there is none.
std::size_t interval_rank(std::size_t count);

/// Reorders the samples.
kernscope_estimate estimate(std::span<double> samples);

class StoppingRule {
 public:
  static constexpr std::size_t max_samples = 100'000;

  /// The options have their defaults filled in.
  explicit StoppingRule(const kernscope_bench_options& options) : options_(options) {}

  void add(double sample);

  /// A KERNSCOPE_BENCH status, once sampling has gone on for long enough.
  std::optional<int> verdict(double seconds) const;

 private:
  static constexpr std::size_t window = 512;

  bool is_steady() const;

  kernscope_bench_options options_;
  Noise noise_;
  double history_[window] = {};  // The noise after each of the last samples.
};

/// Sets `launch_bound` in the results of one benchmark, whose sizes may come in any order.
void mark_launch_bound(std::span<kernscope_bench_result> results);

}  // namespace kernscope::timers
