#include "trace/sandbox.hpp"

#include <linux/prctl.h>
#include <linux/seccomp.h>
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

bool sets_filter(long number, int first) {
  if (number == SYS_prctl) return first == PR_SET_SECCOMP;
  return number == SYS_seccomp &&
         (first == SECCOMP_SET_MODE_STRICT || first == SECCOMP_SET_MODE_FILTER);
}

}  // namespace

void prepare_sandbox_hook() {
  find_next(next_prctl, "prctl");
}

void watch_for_sandbox(long number, int first) {
  if (!sets_filter(number, first) || has_filter) return;
  const Unnoticed unnoticed;
  end_all_ticks();
  // The filter may yet admit CUDA, and a timer start before its first call.
  prepare_clock_reads();
  if (!has_spool_file()) note_unseen_ending(true);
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
