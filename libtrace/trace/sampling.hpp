// Offers threads to the collector's sampler: the main one from the start, and any other from its
// first CUDA call. No thread is added to the process for it.
#pragma once

#include "spool/sampling.hpp"

namespace kernscope::trace {

namespace detail {
// NOLINTBEGIN(bugprone-dynamic-static-initializers): constinit rules that out.
extern constinit thread_local spool::Mailbox* mailbox __attribute__((tls_model("initial-exec")));
extern constinit thread_local bool tried_sampling __attribute__((tls_model("initial-exec")));
// NOLINTEND(bugprone-dynamic-static-initializers)
}  // namespace detail

// Each is about the calling thread.

void start_sampling();
void stop_sampling();

/// A child whose parent has started CUDA cannot use it, and is left alone.
void restart_sampling_after_fork(bool can_use_cuda);

inline void resume_sampling(spool::Tick from) {
  if (spool::Mailbox* mailbox = detail::mailbox) mailbox->sample_from = from;
}

/// At the start of a CUDA call.
inline void pause_sampling() {
  if (!detail::tried_sampling) [[unlikely]] {
    start_sampling();
  }
  resume_sampling(spool::in_cuda_call);
}

inline void show_python_thread(const void* state) {
  if (spool::Mailbox* mailbox = detail::mailbox) {
    mailbox->python_thread = reinterpret_cast<std::uintptr_t>(state);
  }
}

}  // namespace kernscope::trace
