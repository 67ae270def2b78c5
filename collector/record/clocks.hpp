// A recording's time is nanoseconds of CLOCK_MONOTONIC since it began. These bring the stamps of
// libtrace and of CUPTI onto that.
#pragma once

#include <algorithm>
#include <deque>
#include <vector>

#include "model/event.hpp"
#include "spool/layout.hpp"

namespace kernscope::record {

class Archive;

/// Interpolates between pairs of readings, so it follows drift and needs no pause to calibrate.
/// A tick up to the latest pair always converts to the same time, which keeps events in order.
class TickClock {
 public:
  /// Both readings must exceed those of the pair before, or the pair is ignored.
  void add(spool::ClockPair pair);

  /// There must be a pair.
  model::Ns time_of(spool::Tick tick) {
    latest_ = std::max(latest_, tick);
    if (tick - span_.start.tick >= span_.ticks) return time_beyond_span(tick);
    return span_.start.ns + static_cast<model::Ns>(ns_into_span(tick));
  }

  /// The time of the latest tick that has been converted; 0 if none has.
  model::Ns latest() { return latest_ != 0 ? time_of(latest_) : 0; }

  void keep(Archive& archive);

 private:
  struct Span {
    spool::ClockPair start{};
    spool::Tick ticks = 0;
    double ns_per_tick = 1;
  };

  double ns_into_span(spool::Tick tick) const {
    const auto ticks = static_cast<std::int64_t>(tick - span_.start.tick);
    return static_cast<double>(ticks) * span_.ns_per_tick;
  }
  model::Ns time_beyond_span(spool::Tick tick);
  void find_span(spool::Tick tick);

  std::deque<spool::ClockPair> pairs_;
  Span span_;
  spool::Tick latest_ = 0;
};

/// CUPTI stamps by the wall clock, which differs from ours by an offset that now and then steps.
class CuptiClock {
 public:
  void add(std::int64_t cupti_ns, model::Ns time);
  model::Ns time_of(std::uint64_t cupti_ns) const;

  void keep(Archive& archive);

 private:
  struct Era {
    std::int64_t first_cupti_ns, offset;
  };
  std::vector<Era> eras_;
};

}  // namespace kernscope::record
