// Recording under LD_PRELOAD alone, where no kernscope command has prepared anything.
#pragma once

namespace kernscope::trace {

/// If this library was preloaded and no recording is under way, starts a collector, and sets the
/// variables by which CUDA, NVTX and all descendants join it.
void start_collector_if_preloaded();

/// Whether this is the process that did so, perhaps before an exec.
bool is_root_process();

/// If that process replaces its program, the new one may not say how it ends.
void note_root_exec(bool under_way);

/// In that process, waits until the file is finished, or the collector has died or hangs.
void await_collector(int exit_code);

}  // namespace kernscope::trace
