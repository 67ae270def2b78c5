// From the stream handles in a call's arguments to the numbers in CUPTI's GPU records.
#pragma once

#include "trace/thread_state.hpp"

namespace kernscope::trace {

// CUDA's own handles for the two default streams. A null handle means one of them.
inline void* const legacy_stream = reinterpret_cast<void*>(1);
inline void* const per_thread_stream = reinterpret_cast<void*>(2);

void note_stream_created(void* context, void* handle);
void note_stream_destroyed(void* handle);
void note_context_destroyed(void* context);

/// For a handle that CUDA has just accepted, in the thread's last context. Not for a null one.
StreamId identify_stream(ThreadState& thread, void* handle);

/// For a handle that may be anything. CUPTI would follow it blindly.
StreamId identify_unchecked_stream(ThreadState& thread, void* handle);

}  // namespace kernscope::trace
