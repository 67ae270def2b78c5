// Records CUDA calls, in the modes of spool/api_mode.hpp.
#pragma once

#include "trace/call_table.hpp"
#include "trace/cupti_library.hpp"

namespace kernscope::trace {

struct ThreadState;

/// Starts tracing in this mode, or moves on to it. A mode only ever adds to what is traced.
void trace_calls(spool::ApiMode mode);

void on_api_callback(Api api, std::uint32_t id, const CUpti_CallbackData& data);

/// The user's line behind what a library is allocating on this thread.
spool::Slot site_of_allocation(ThreadState& thread);

}  // namespace kernscope::trace
