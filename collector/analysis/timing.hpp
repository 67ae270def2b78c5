#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "model/event.hpp"

namespace kernscope::analysis {

using model::Ns;

[[noreturn]] void fail_as_too_large();

/// Only a damaged file reaches the limit, and a sum that wrapped would pass for a result.
inline void accumulate(std::int64_t& sum, std::int64_t more) {
  if (__builtin_add_overflow(sum, more, &sum)) fail_as_too_large();
}

struct Timing {
  std::int64_t count = 0;
  Ns total = 0, min = 0, max = 0;

  void add(Ns duration) { merge({1, duration, duration, duration}); }

  /// The other one is not empty.
  void merge(const Timing& other) {
    min = count == 0 ? other.min : std::min(min, other.min);
    max = std::max(max, other.max);
    count += other.count;
    accumulate(total, other.total);
  }

  /// Rounded down.
  Ns mean() const { return count == 0 ? 0 : total / count; }

  bool operator==(const Timing&) const = default;
};

template <typename Row>
Timing combined(const std::vector<Row>& rows, std::size_t first = 0) {
  Timing all;
  for (std::size_t row = first; row < rows.size(); ++row) all.merge(rows[row].timing);
  return all;
}

/// Ties go by name, and then keep their order.
template <typename Row>
void sort_longest_first(std::vector<Row>& rows) {
  std::stable_sort(rows.begin(), rows.end(), [](const Row& a, const Row& b) {
    return a.timing.total != b.timing.total ? a.timing.total > b.timing.total : a.name < b.name;
  });
}

}  // namespace kernscope::analysis
