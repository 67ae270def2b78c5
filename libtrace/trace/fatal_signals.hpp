// Ctrl-C and a scheduler's SIGTERM are how long runs usually end, and they run no exit handler.
// So a handler of ours stands in for their default action. To the program it is that action: it is
// reported as SIG_DFL, and comes back when SIG_DFL is restored.
#pragma once

namespace kernscope::trace {

/// At load time: finds the real functions, which cannot be done in a signal handler.
void prepare_signal_hooks();

/// Where such a signal would kill the process, has CUPTI flushed first. It dies of it all the same.
void flush_before_fatal_signals();

}  // namespace kernscope::trace
