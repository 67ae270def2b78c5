#pragma once

namespace kernscope::trace {

/// At load time.
void prepare_raw_call_hook();

/// Our own rt_sigaction, with the kernel's structs.
void set_action_unseen(int signal, const void* action, void* earlier);

}  // namespace kernscope::trace
