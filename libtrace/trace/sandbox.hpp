// A program may forbid itself system calls with seccomp, as man, file and ssh do. One that this
// library made afterwards could get it killed.
#pragma once

namespace kernscope::trace {

/// At load time.
void prepare_sandbox_hook();

/// The program is about to make this system call, with that first argument.
void watch_for_sandbox(long number, int first);

/// Whether to make no system call: the process has a filter of its own, and records nothing.
bool must_keep_still();

}  // namespace kernscope::trace
