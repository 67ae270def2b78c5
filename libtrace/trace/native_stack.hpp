// Picks the frames that may be the user's from a native stack.
#pragma once

#include "trace/stack.hpp"
#include "trace/unwinder.hpp"

namespace kernscope::trace {

// Each walks up from the caller of the function whose frame is given, and renews the memo.

/// From within a CUDA call. The stack stays empty if the libraries made the call by themselves.
void capture_native_call(Stack& stack, const void* frame, StackMemo& memo, bool is_launch);

/// From the stand-in for the C library's clock. False if the read is not the user's.
bool capture_native_read(Stack& stack, const void* frame, StackMemo* memo);

void describe_native_frame(const Stack::Frame& frame, SiteText& text);
void describe_runtime_frames(const Stack& stack, SiteText& text);

}  // namespace kernscope::trace
