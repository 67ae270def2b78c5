// Stand-ins for exec and posix_spawn. An exec runs no exit handler, so they save what CUPTI holds
// first. And a child that is given an environment of its own must still be recorded.
#pragma once

namespace kernscope::trace {

/// At load time: finds the real functions, and notes the variables that a child needs.
void prepare_exec_hooks();

}  // namespace kernscope::trace
