#pragma once

#include <cstdint>

namespace kernscope::sim {

/// A duration, or a time on CLOCK_REALTIME, which is CUPTI's clock.
using Nanos = std::int64_t;

Nanos now();

enum class Spin { keeps_core, yields };

/// Sleeps for most of the way and spins for the rest, so as to be both cheap and punctual.
void wait_until(Nanos time, Spin spin = Spin::keeps_core);

inline void spend(Nanos duration) {
  if (duration > 0) wait_until(now() + duration);
}

}  // namespace kernscope::sim
