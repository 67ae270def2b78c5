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

}  // namespace kernscope::timers
