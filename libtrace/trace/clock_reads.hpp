// Decides which of the user's clock reads are spooled, and when. A clock may be read in a signal
// handler or within malloc, so nothing here allocates from the heap or waits for its own thread.
#pragma once

#include "spool/site_text.hpp"
#include "trace/thread_state.hpp"

namespace kernscope::trace {

namespace detail {
extern constinit std::atomic<bool> audits_timers;
}  // namespace detail

/// Until this is called, reads pass unseen.
void start_timer_audit();

/// The three below may be called only if this is true.
inline bool sees_clock_reads() {
  const ThreadState* thread = detail::thread_state;
  return detail::audits_timers.load(std::memory_order_relaxed) && !Busy::is_on() &&
         (thread == nullptr || thread->call.function == nullptr);
}

// Call these just before the clock is read. `frame` is that of the stand-in for the C library's.
void note_python_read(spool::Clock clock);
void note_native_read(spool::Clock clock, const void* frame);

/// Makes the read as well, by a function that tells the true time. Our own stamp is most of what
/// noting a read costs, so those in quick succession are timed by their results instead.
int read_and_note(clockid_t id, timespec* time, spool::Clock clock, const void* frame,
                  int (*read)(clockid_t, timespec*));

/// At the start of each CUDA call: spools the reads that this thread holds.
void note_call_for_clock_reads();

/// Spools them if they can matter, before the thread or the process ends.
void flush_clock_reads();

void release_clock_reads();
void forget_clock_reads_after_fork();

}  // namespace kernscope::trace
