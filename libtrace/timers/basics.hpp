// What all parts of the library use.
#pragma once

#include <cstdint>
#include <ctime>
#include <limits>

#include "spool/layout.hpp"
#include "trace/guest.hpp"

namespace kernscope::timers {

using trace::allocate;
using trace::Mutex;
using trace::Unnoticed;

constexpr double not_measured = std::numeric_limits<double>::quiet_NaN();

constexpr bool is_measured(double value) {
  return __builtin_isnan(value) == 0;
}

inline std::int64_t now_ns() {
  return spool::clock_ns(CLOCK_MONOTONIC);
}

/// The sums of the notes that turn a time into a rate.
struct Amounts {
  double bytes = 0, edges = 0;
};

inline double per_second(double amount, double ns) {
  return amount > 0 && ns > 0 ? amount / ns * 1e9 : not_measured;
}

}  // namespace kernscope::timers
