#pragma once

#include <cstdint>
#include <map>

#include "model/clock.hpp"

namespace kernscope::sim {

/// The bookings of something finite: a device's warp slots, or a copy engine.
class Timeline {
 public:
  struct Request {
    Nanos ready, duration;
    std::int64_t units;    // More than there are means all of them.
    std::uint32_t holder;  // Different holders take turns, as contexts do.
  };

  explicit Timeline(std::int64_t capacity = 1) : capacity_(capacity) {}

  /// Books the earliest stretch with enough free units, and returns its start.
  Nanos book(Request request);

  void forget_before(Nanos time);

 private:
  struct Use {
    std::int64_t units = 0;
    std::uint32_t holder = 0;
  };
  using Steps = std::map<Nanos, Use>;  // Each lasts until the next. The last one is idle.

  Nanos earliest_start(const Request& request) const;
  Steps::iterator split_at(Nanos time);

  std::int64_t capacity_;
  Steps steps_{{0, {}}};
};

}  // namespace kernscope::sim
