#include "model/clock.hpp"

#include <sched.h>

#include <algorithm>
#include <ctime>

namespace kernscope::sim {
namespace {

constexpr Nanos second = 1'000'000'000;

// Covers Linux's timer slack of 50 us and the time to wake up, which grows with a deeper sleep.
Nanos spin_ns(Nanos wait) {
  return std::clamp<Nanos>(wait / 8, 120'000, 300'000);
}

}  // namespace

Nanos now() {
  timespec time;
  clock_gettime(CLOCK_REALTIME, &time);
  return time.tv_sec * second + time.tv_nsec;
}

void wait_until(Nanos time, Spin spin) {
  Nanos present = now();
  const Nanos wake = time - spin_ns(time - present);
  const timespec alarm{wake / second, wake % second};
  for (; present < time; present = now()) {
    if (present < wake) {
      clock_nanosleep(CLOCK_REALTIME, TIMER_ABSTIME, &alarm, nullptr);
    } else if (spin == Spin::yields) {
      sched_yield();
    }
  }
}

}  // namespace kernscope::sim
