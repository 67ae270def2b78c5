// Ctrl-C and a scheduler's SIGTERM are how long runs usually end, and they run no exit handler.
#pragma once

namespace kernscope::trace {

/// Where such a signal would kill the process, has CUPTI flushed first. It dies of it all the same.
void flush_before_fatal_signals();

}  // namespace kernscope::trace
