// Decides which of the user's clock reads are spooled, and when. A clock may be read in a signal
// handler or within malloc, so nothing here allocates from the heap or waits for its own thread.
#pragma once

#include "trace/stack.hpp"
#include "trace/thread_state.hpp"

namespace kernscope::trace {

namespace detail {
extern constinit std::atomic<bool> audits_timers;
void keep_clock_read(spool::Clock clock, const Stack& stack);
}  // namespace detail

/// Until this is called, reads pass unseen.
void start_timer_audit();

/// Call just before the clock is read. `capture(stack)` returns whether the read is the user's.
inline void note_clock_read(spool::Clock clock, auto capture) {
  const ThreadState* thread = detail::thread_state;
  if (!detail::audits_timers.load(std::memory_order_relaxed) || Busy::is_on() ||
      (thread != nullptr && thread->call.function != nullptr)) {
    return;
  }
  const Busy busy;
  Stack stack;
  if (capture(stack)) detail::keep_clock_read(clock, stack);
}

/// At the start of each CUDA call: spools the reads that this thread holds.
void note_call_for_clock_reads();

/// Spools them if they can matter, before the thread or the process ends.
void flush_clock_reads();

void release_clock_reads();
void forget_clock_reads_after_fork();

}  // namespace kernscope::trace
