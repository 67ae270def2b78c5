// The device syncs that --sync-phases adds at the edges of ranges.
#pragma once

#include "trace/thread_state.hpp"

namespace kernscope::trace {

/// While the driver loads this library.
void prepare_phase_sync();

/// Waits for the thread's current context, if it has one and no graph is being captured.
void sync_for_phase(ThreadState& thread);

// Round each call that begins a capture, which a sync on any thread would break.
void suspend_phase_sync();
void resume_phase_sync();

}  // namespace kernscope::trace
