#include "timers/statistics.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <vector>

namespace kernscope::timers {
namespace {

constexpr kernscope_bench_options defaults{
    .max_noise = 0.005, .min_seconds = 0.5, .max_seconds = 15, .min_samples = 10};

TEST(Statistics, IntervalRanksAgreeWithPascalsTriangle) {
  std::vector<double> chances{1};
  for (std::size_t count = 0; count <= 1000; ++count) {
    std::size_t rank = 0;
    for (double tail = chances[0]; tail <= 0.025;) tail += chances[++rank];
    ASSERT_EQ(interval_rank(count), rank) << count;
    chances.push_back(0);
    for (std::size_t k = count + 1; k > 0; --k) chances[k] = (chances[k] + chances[k - 1]) / 2;
    chances[0] /= 2;
  }
  // Half of the count, less 1.96 standard deviations of 158.1.
  EXPECT_EQ(interval_rank(100'000), 49'690);
}

TEST(Statistics, AnOutlierMovesNeitherMedianNorInterval) {
  std::vector<double> samples{7, 1e9, 3, 5, 9, 1, 2, 8, 6, 4};
  const kernscope_estimate found = estimate(samples);
  EXPECT_EQ(found.median_ns, 5.5);
  EXPECT_EQ(found.low_ns, 2);
  EXPECT_EQ(found.high_ns, 9);
}

TEST(Statistics, FewSamplesHaveNoInterval) {
  std::vector<double> samples{12, 8, 10};
  const kernscope_estimate found = estimate(samples);
  EXPECT_EQ(found.median_ns, 10);
  EXPECT_DOUBLE_EQ(found.noise, 0.2);
  EXPECT_TRUE(std::isnan(found.low_ns));
  EXPECT_TRUE(std::isnan(estimate({}).median_ns));
}

// The number of samples taken, and the status.
template <typename Sample>
std::pair<int, int> stop_of(double seconds_each, Sample sample) {
  StoppingRule rule(defaults);
  for (int count = 1;; ++count) {
    rule.add(sample(count));
    if (const auto status = rule.verdict(count * seconds_each)) return {count, *status};
  }
}

TEST(Statistics, QuietSamplesStopAtTheLeastCountAndTime) {
  const auto quiet = [](int count) { return 1000 + count % 2; };
  EXPECT_EQ(stop_of(1, quiet), std::pair(10, +KERNSCOPE_BENCH_QUIET));
  EXPECT_EQ(stop_of(1.0 / 64, quiet), std::pair(32, +KERNSCOPE_BENCH_QUIET));
  EXPECT_EQ(stop_of(1e-9, quiet), std::pair(100'000, +KERNSCOPE_BENCH_QUIET));
}

TEST(Statistics, OneOutlierIsSampledAway) {
  // The noise is 2% over the root of the count, nearly, and 0.5% is reached at 16.
  EXPECT_EQ(stop_of(0.5, [](int count) { return count == 1 ? 102 : 100; }),
            std::pair(16, +KERNSCOPE_BENCH_QUIET));
}

TEST(Statistics, SteadyNoiseStopsAtTheFirstCheck) {
  // The first two lie closer, so that the noise is about 10% from the start.
  const auto noisy = [](int count) { return 100 + (count % 2 * 2 - 1) * (count <= 2 ? 7 : 10); };
  EXPECT_EQ(stop_of(0.1, noisy), std::pair(80, +KERNSCOPE_BENCH_STEADY));
}

TEST(Statistics, ADriftRunsOutOfTime) {
  EXPECT_EQ(stop_of(0.125, [](int count) { return 1000 + 10 * count; }),
            std::pair(120, +KERNSCOPE_BENCH_OUT_OF_TIME));
}

TEST(Statistics, LaunchCostMattersUpToTheLastSizeWhereItIsOverATenth) {
  const auto result = [](int size, double host, double gpu, int held) {
    return kernscope_bench_result{.size = size, .host = {host}, .gpu = {gpu}, .held = held};
  };
  kernscope_bench_result results[] = {result(8, 900, 800, 0), result(1, 5, 10, 1),
                                      result(2, 5, 60, 1), result(3, 10, 99, 1),
                                      result(4, 10, 100, 1)};
  mark_launch_bound(results);
  for (const auto& one : results) EXPECT_EQ(one.launch_bound, one.size <= 3) << one.size;
}

}  // namespace
}  // namespace kernscope::timers
