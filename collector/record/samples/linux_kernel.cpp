#include "record/samples/linux_kernel.hpp"

#include <sys/utsname.h>
#include <unistd.h>

#include <cstring>

#include "spool/site_text.hpp"
#include "support/file.hpp"

namespace kernscope::record {

LinuxKernel running_kernel() {
  constexpr clockid_t own_user_and_system_time = -4;  // CPUCLOCK_PERTHREAD_MASK | CPUCLOCK_PROF.
  utsname system{};
  uname(&system);
  return {system.release,
          system.version,
          read_small_file("/proc/cmdline"),
          read_small_file("/sys/devices/system/cpu/nohz_full"),
          access("/proc/self/syscall", F_OK) == 0,
          moves_in_steps(own_user_and_system_time)};
}

bool moves_in_steps(clockid_t clock) {
  for (int attempt = 0; attempt < 8; ++attempt) {
    timespec first{}, second{};
    if (clock_gettime(clock, &first) != 0 || clock_gettime(clock, &second) != 0) return false;
    if (first.tv_sec == second.tv_sec && first.tv_nsec == second.tv_nsec) return true;
  }
  return false;
}

bool fires_in_user_code(const LinuxKernel& kernel) {
  // Emulations have timers of their own. They give an old release, or lack that file of /proc.
  if (strverscmp(kernel.release.c_str(), "4.18") < 0 || !kernel.shows_system_calls) return false;

  // Before 5.9, these leave expired timers to a thread, which may run at any moment.
  constexpr std::string_view real_time[] = {"PREEMPT_RT", "PREEMPT RT"};
  if (spool::contains_any(kernel.version, real_time)) return false;

  // Other cores may count user time at each system call, and a container may hide their list.
  constexpr std::string_view stops_ticks[] = {"nohz_full", "nohz,"};
  return kernel.counts_by_ticks && !kernel.command_line.empty() &&
         !spool::contains_any(kernel.command_line, stops_ticks) &&
         kernel.tickless_cores.find_first_of("0123456789") == std::string::npos;
}

}  // namespace kernscope::record
