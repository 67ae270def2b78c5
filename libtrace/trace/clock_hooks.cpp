// When this library is preloaded it stands in for the C library's clocks. The clocks of C++,
// OpenMP, MPI, Fortran, Java and Julia all come through here.
#include "trace/clock_hooks.hpp"

#include <dlfcn.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <time.h>

#include <optional>

#include "trace/clock_reads.hpp"
#include "trace/guest.hpp"
#include "trace/raw_calls.hpp"

namespace kernscope::trace {
namespace {

using spool::Clock;

// Null at first. Allocators read the clock before any constructor has run, when dlsym would call
// them back.
int (*real_clock_gettime)(clockid_t, timespec*) = nullptr;
int (*real_gettimeofday)(timeval*, void*) = nullptr;
int (*real_timespec_get)(timespec*, int) = nullptr;

int read_early(clockid_t id, timespec* time) {
  return static_cast<int>(enter_kernel(SYS_clock_gettime, id, reinterpret_cast<long>(time)));
}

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
  if (real_clock_gettime == nullptr) return read_early(id, time);
  if (const auto clock = clock_for(id)) note_native_read(*clock, __builtin_frame_address(0));
  return real_clock_gettime(id, time);
}

int on_gettimeofday(timeval* time, void* zone) {
  if (real_gettimeofday == nullptr) {
    return static_cast<int>(
        enter_kernel(SYS_gettimeofday, reinterpret_cast<long>(time), reinterpret_cast<long>(zone)));
  }
  note_native_read(Clock::realtime, __builtin_frame_address(0));
  return real_gettimeofday(time, zone);
}

int on_timespec_get(timespec* time, int base) {
  if (real_timespec_get == nullptr) {
    return base == TIME_UTC && read_early(CLOCK_REALTIME, time) == 0 ? base : 0;
  }
  if (base == TIME_UTC) note_native_read(Clock::realtime, __builtin_frame_address(0));
  return real_timespec_get(time, base);
}

}  // namespace kernscope::trace
