// The thread that makes CUPTI give up its records. CUPTI by itself returns only full buffers, and
// many endings run no exit handler.
#pragma once

#include <cstdint>

namespace kernscope::trace {

bool start_flusher();

/// Gets the last records, unfinished ones too, before an exit or an exec. It gives up at the
/// deadline, and is safe in a signal handler and in the child of a fork or vfork.
void flush_for_good(std::int64_t deadline_ms = 10'000);

/// For when the process goes on after all.
void resume_flushing();

}  // namespace kernscope::trace
