#pragma once

#include <ctime>
#include <string>

namespace kernscope::record {

/// What tells how Linux counts a thread's time, and when it fires the timers on that.
struct LinuxKernel {
  std::string release, version;  // As uname gives them.
  std::string command_line;
  std::string tickless_cores;
  bool shows_system_calls = false;
  bool counts_by_ticks = false;  // On the core that asked.
};

LinuxKernel running_kernel();

/// Whether that clock is ever found not to have moved.
bool moves_in_steps(clockid_t clock);

/// Whether a timer on user time fires only in user code, as libtrace's must.
bool fires_in_user_code(const LinuxKernel& kernel);

}  // namespace kernscope::record
