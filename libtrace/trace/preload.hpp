// Recording under LD_PRELOAD alone, where no kernscope command has prepared anything.
#pragma once

namespace kernscope::trace {

/// If this library was preloaded and no recording is under way, starts a collector, and sets the
/// variables by which CUDA, NVTX and all descendants join it.
void start_collector_if_preloaded();

/// Whether this is the process that did so, perhaps before an exec.
bool is_root_process();

/// That process may not say how it ends, once it has replaced its program or has a seccomp filter.
void note_unseen_ending(bool is_unseen);

/// In that process, waits until the file is finished, or the collector has died or hangs.
void await_collector(int exit_code);

}  // namespace kernscope::trace
