#include "timers/statistics.hpp"

#include <algorithm>
#include <cmath>

#include "timers/basics.hpp"

namespace kernscope::timers {

void Noise::add(double value) {
  const double step = value - mean_;
  mean_ += step / static_cast<double>(++count_);
  squares_ += step * (value - mean_);
}

double Noise::value() const {
  if (count_ < 2) return not_measured;
  return squares_ > 0 ? std::sqrt(squares_ / static_cast<double>(count_ - 1)) / mean_ : 0;
}

// The number of values below the median is binomial. Its weights are taken relative to the middle
// one, since 2 to the power of `count` overflows.
std::size_t interval_rank(std::size_t count) {
  const auto step_down = [count](std::size_t below) {
    return static_cast<double>(below) / static_cast<double>(count - below + 1);
  };
  const std::size_t middle = count / 2;
  double tail = 0, weight = 1;
  for (std::size_t below = middle; weight > 1e-18; weight *= step_down(below--)) tail += weight;
  const double total = 2 * tail - (count % 2 == 0 ? 1 : 0);
  weight = 1;
  for (std::size_t rank = middle; rank > 0; weight *= step_down(rank--)) {
    tail -= weight;  // Now the weight of having fewer than `rank` below.
    if (tail <= 0.025 * total) return rank;
  }
  return 0;
}

kernscope_estimate estimate(std::span<double> samples) {
  kernscope_estimate found{not_measured, not_measured, not_measured, not_measured};
  const std::size_t count = samples.size();
  if (count == 0) return found;
  std::sort(samples.begin(), samples.end());
  found.median_ns = (samples[(count - 1) / 2] + samples[count / 2]) / 2;
  if (const std::size_t rank = interval_rank(count); rank > 0) {
    found.low_ns = samples[rank - 1];
    found.high_ns = samples[count - rank];
  }
  Noise noise;
  for (const double sample : samples) noise.add(sample);
  found.noise = noise.value();
  return found;
}

void StoppingRule::add(double sample) {
  noise_.add(sample);
  if (noise_.count() > 1) history_[(noise_.count() - 2) % window] = noise_.value();
}

// Whether the noise has lately stayed within 5% of its present value, by root mean square.
bool StoppingRule::is_steady() const {
  constexpr std::size_t least_samples = 64, samples_between_checks = 16;
  if (noise_.count() <= least_samples || noise_.count() % samples_between_checks != 0) return false;
  const std::span recent(history_, std::min(noise_.count() - 1, window));
  const double present = noise_.value();
  double squares = 0;
  for (const double past : recent) squares += (past - present) * (past - present);
  return std::sqrt(squares / static_cast<double>(recent.size())) < 0.05 * present;
}

std::optional<int> StoppingRule::verdict(double seconds) const {
  const bool at_limit = noise_.count() >= max_samples || seconds >= options_.max_seconds;
  const bool enough = noise_.count() >= static_cast<std::size_t>(options_.min_samples) &&
                      (seconds >= options_.min_seconds || at_limit);
  if (enough && noise_.value() <= options_.max_noise) return KERNSCOPE_BENCH_QUIET;
  if (enough && is_steady()) return KERNSCOPE_BENCH_STEADY;
  if (at_limit && noise_.count() > 0) return KERNSCOPE_BENCH_OUT_OF_TIME;
  return std::nullopt;
}

void mark_launch_bound(std::span<kernscope_bench_result> results) {
  double least_host_ns = std::numeric_limits<double>::infinity();
  for (const auto& result : results) least_host_ns = std::min(least_host_ns, result.host.median_ns);
  std::optional<std::int64_t> largest;
  for (const auto& result : results) {
    // A call that was not held may have waited for its work, which is no cost of launching.
    const double launch_ns = result.held != 0 ? result.host.median_ns : least_host_ns;
    if (launch_ns > result.gpu.median_ns / 10) {
      largest = std::max(largest.value_or(result.size), result.size);
    }
  }
  for (auto& result : results) result.launch_bound = largest && result.size <= *largest;
}

}  // namespace kernscope::timers
