// Decides which of the user's clock reads are spooled, and when. A clock may be read in a signal
// handler or within malloc, so nothing here allocates from the heap or waits for its own thread.
#pragma once

#include "spool/site_text.hpp"

namespace kernscope::trace {

/// Until this is called, reads pass unseen.
void start_timer_audit();

/// Makes now the system calls that this thread's first read would.
void prepare_clock_reads();

// Call these just before the clock is read. `frame` is that of the stand-in for the C library's.
void note_python_read(spool::Clock clock);
void note_native_read(spool::Clock clock, const void* frame);

/// At the start of each CUDA call: spools the reads that this thread holds.
void note_call_for_clock_reads();

/// Spools them if they can matter, before the thread or the process ends.
void flush_clock_reads();

void release_clock_reads();
void forget_clock_reads_after_fork();

}  // namespace kernscope::trace
