// Bounds under which no later difference or sum of times or bytes overflows 64 bits.
#pragma once

#include <algorithm>

#include "model/catalog.hpp"
#include "support/error.hpp"

namespace kernscope::model {

inline constexpr std::int64_t max_total = std::int64_t{1} << 62;

/// As a Unix time this is 1979. Times from the start of a run, or of a machine, stay below it.
inline constexpr Ns least_unix_time = std::int64_t{1} << 58;

inline Ns checked_time(Ns time) {
  if (time < -least_unix_time || time >= max_total) fail("it holds a time that is out of range");
  return time;
}

/// Refuses events whose totals would be too large.
class TotalsGuard {
 public:
  void add(const Event& event, Kind kind) {
    grow(time_, checked_time(event.end) - checked_time(event.start), "durations");
    const bool sized = kind == Kind::copy || kind == Kind::memset || kind == Kind::paging;
    if (sized) grow(bytes_, event.value, "sizes");
  }

  /// Each device can be idle for the whole run.
  static void check_span(const Catalog& catalog) {
    const Run& run = catalog.run;
    checked_time(checked_time(run.origin_unix_ns) + checked_time(run.end));
    const std::int64_t devices = std::max<std::int64_t>(1, std::ssize(catalog.devices));
    if (run.end - checked_time(run.start) > max_total / devices) {
      fail("its times lie too far apart to be added up");
    }
  }

 private:
  static void grow(std::int64_t& total, std::int64_t amount, std::string_view what) {
    if (amount < 0 || amount > max_total - total) fail("its {} are too large to be added up", what);
    total += amount;
  }

  std::int64_t time_ = 0, bytes_ = 0;
};

}  // namespace kernscope::model
