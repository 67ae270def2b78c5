#pragma once

#include "timers/basics.hpp"

namespace kernscope::timers {

/// Where a thread's notes of bytes and edges add up, if anywhere.
struct NoteSinks {
  Amounts *timer = nullptr, *bench = nullptr;
};

extern constinit thread_local NoteSinks note_sinks;

/// Sends phases and notes to an NVTX tool, even if NVTX has already found none.
bool connect_phases(void* tool);

/// NVTX would wait for good for the thread that was starting it, which the child lacks.
void restart_phases_after_fork();

}  // namespace kernscope::timers
