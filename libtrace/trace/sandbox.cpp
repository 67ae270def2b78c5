#include "trace/sandbox.hpp"

#include <linux/prctl.h>
#include <sys/syscall.h>

#include "trace/clock_reads.hpp"
#include "trace/guest.hpp"
#include "trace/preload.hpp"
#include "trace/raw_calls.hpp"
#include "trace/spool_file.hpp"
#include "trace/user_ticks.hpp"

namespace kernscope::trace {
namespace {

constinit std::atomic<bool> has_filter{false};
int (*next_prctl)(int, ...) = nullptr;

}  // namespace

void prepare_sandbox_hook() {
  find_next(next_prctl, "prctl");
}

void watch_for_sandbox(long number, int first) {
  if (number != SYS_seccomp && (number != SYS_prctl || first != PR_SET_SECCOMP)) return;
  if (has_filter) return;
  const Unnoticed unnoticed;
  end_all_ticks();
  if (!has_spool_file()) {
    stop_timer_audit();
    note_unseen_ending(true);
  }
  has_filter = true;
}

bool must_keep_still() {
  return has_filter && !has_spool_file();
}

// The C library declares it with a variable number of arguments, and passes on four.
KERNSCOPE_EXPORT int on_prctl(int option, long a, long b, long c, long d) asm("prctl");
int on_prctl(int option, long a, long b, long c, long d) {
  watch_for_sandbox(SYS_prctl, option);
  if (next_prctl != nullptr) return next_prctl(option, a, b, c, d);
  return static_cast<int>(enter_kernel(SYS_prctl, option, a, b, c, d));
}

}  // namespace kernscope::trace
