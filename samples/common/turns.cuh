// Greedy algorithms in parallel. Vertices have turns in a fixed, random-looking order, and each
// decides once its earlier neighbours have. The answer is then that of a serial pass in that order.
#pragma once

#include <algorithm>
#include <numeric>
#include <vector>

#include "common/launch.cuh"

namespace samples {

/// A vertex's word goes from this to its final value and stays, so a stale load only costs a round.
inline constexpr int undecided = -1;

ANYWHERE inline bool is_earlier(int one, int other) {
  return scramble(one) < scramble(other);
}

inline std::vector<int> in_turn(int vertices) {
  std::vector<int> order(vertices);
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(), is_earlier);
  return order;
}

}  // namespace samples
