// When this library is preloaded it stands in for the C library's clocks. The clocks of C++,
// OpenMP, MPI, Fortran, Java and Julia all come through here.
#include "trace/clock_hooks.hpp"

#include <dlfcn.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

#include <optional>

#include "trace/clock_reads.hpp"
#include "trace/guest.hpp"

namespace kernscope::trace {
namespace {

using spool::Clock;

// Allocators read the clock before any constructor has run, when dlsym would call them back.
int (*real_clock_gettime)(clockid_t, timespec*) = [](clockid_t clock, timespec* time) {
  return static_cast<int>(syscall(SYS_clock_gettime, clock, time));
};
int (*real_gettimeofday)(timeval*, void*) = [](timeval* time, void* zone) {
  return static_cast<int>(syscall(SYS_gettimeofday, time, zone));
};
int (*real_timespec_get)(timespec*, int) = [](timespec* time, int base) {
  return base == TIME_UTC && real_clock_gettime(CLOCK_REALTIME, time) == 0 ? base : 0;
};

// Coarse clocks and those of CPU time cannot time GPU work.
std::optional<Clock> clock_for(clockid_t id) {
  switch (id) {
    case CLOCK_REALTIME: return Clock::realtime;
    case CLOCK_MONOTONIC: return Clock::monotonic;
    case CLOCK_MONOTONIC_RAW: return Clock::monotonic_raw;
    case CLOCK_BOOTTIME: return Clock::boottime;
    default: return std::nullopt;
  }
}

}  // namespace

void find_real_clocks() {
  find_next(real_clock_gettime, "clock_gettime");
  find_next(real_gettimeofday, "gettimeofday");
  find_next(real_timespec_get, "timespec_get");
}

// These have other names in C++, since the C library's declarations differ between its versions.
KERNSCOPE_EXPORT int on_clock_gettime(clockid_t id, timespec* time) asm("clock_gettime");
KERNSCOPE_EXPORT int on_gettimeofday(timeval* time, void* zone) asm("gettimeofday");
KERNSCOPE_EXPORT int on_timespec_get(timespec* time, int base) asm("timespec_get");

int on_clock_gettime(clockid_t id, timespec* time) {
  if (const auto clock = clock_for(id)) note_native_read(*clock, __builtin_frame_address(0));
  return real_clock_gettime(id, time);
}

int on_gettimeofday(timeval* time, void* zone) {
  note_native_read(Clock::realtime, __builtin_frame_address(0));
  return real_gettimeofday(time, zone);
}

int on_timespec_get(timespec* time, int base) {
  if (base == TIME_UTC) note_native_read(Clock::realtime, __builtin_frame_address(0));
  return real_timespec_get(time, base);
}

}  // namespace kernscope::trace
