#pragma once

#include <tsl/robin_map.h>

#include <numeric>
#include <utility>

#include "analysis/timing.hpp"

namespace kernscope::analysis {

/// Durations and how often they occurred, shortest first. One may be listed more than once.
using Counted = std::vector<std::pair<Ns, std::int64_t>>;

/// How often each duration occurred. That gives an exact median without keeping every launch.
class DurationCounts {
 public:
  void add(Ns duration) {
    batch_.push_back(duration);
    // With many kernels taking turns, counting one launch at a time would miss the cache each time.
    if (batch_.size() < std::max(min_batch, counts_.size())) return;
    for (const Ns batched : batch_) ++counts_[batched];
    batch_.clear();
  }

  Counted sorted() const {
    Counted all(counts_.begin(), counts_.end());
    for (const Ns duration : batch_) all.emplace_back(duration, 1);
    std::sort(all.begin(), all.end());
    return all;
  }

 private:
  // Durations are multiples of a clock's tick, so their low bits alone would crowd a few buckets.
  struct Hash {
    std::size_t operator()(Ns duration) const {
      const std::uint64_t mixed = static_cast<std::uint64_t>(duration) * 0x9e3779b97f4a7c15;
      return mixed ^ (mixed >> 32);
    }
  };

  static constexpr std::size_t min_batch = 64;

  tsl::robin_map<Ns, std::int64_t, Hash> counts_;
  std::vector<Ns> batch_;
};

inline Timing timing_of(const Counted& sorted) {
  Timing timing;
  for (const auto& [duration, count] : sorted) {
    Ns total = 0;
    if (__builtin_mul_overflow(duration, count, &total)) fail_as_too_large();
    timing.merge({count, total, duration, duration});
  }
  return timing;
}

/// The shortest has the rank 0.
inline Ns duration_ranked(const Counted& sorted, std::int64_t rank) {
  auto entry = sorted.begin();
  while ((rank -= entry->second) >= 0) ++entry;
  return entry->first;
}

/// `count` is their number, and not 0.
inline Ns median_duration(const Counted& sorted, std::int64_t count) {
  return std::midpoint(duration_ranked(sorted, (count - 1) / 2),
                       duration_ranked(sorted, count / 2));
}

}  // namespace kernscope::analysis
