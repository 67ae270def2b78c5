// Follows which streams are being captured into a CUDA graph. A launch there runs nothing, and CUDA
// may not be asked from within a callback.
#pragma once

#include "spool/call_class.hpp"

namespace kernscope::trace {

/// Call after each call that has a stream. Returns whether the call only added to a graph.
/// `stream` is any value that is the same for one stream and differs between streams.
bool follow_graph_capture(spool::CallClass call_class, bool succeeded, const void* stream,
                          const void* event);

bool is_capturing_any_graph();

}  // namespace kernscope::trace
