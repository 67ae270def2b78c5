// Copies a computing thread's registers and stack into its mailbox, a few hundred times a second.
//
// The timer counts the thread's user time, which grows only at a tick that interrupts user code.
// So it expires only then, and its signal is handled before the thread runs on: never in a system
// call. The signal is the one that glibc keeps for pthread_cancel, and lets no program handle,
// block or wait for. So it is never left pending either.
#pragma once

#include "spool/sampling.hpp"

namespace kernscope::trace {

/// At load time.
void prepare_tick_hooks();

/// For the calling thread. It does nothing where it could do harm.
void start_user_ticks(const spool::Session& session, spool::Mailbox& mailbox);
void stop_user_ticks();

/// For every thread, and for good.
void end_all_ticks();

// The program is about to make rt_sigaction or rt_sigprocmask itself.
void before_raw_action(int signal);
void before_raw_mask(int how);

/// A child inherits no timer.
void forget_user_ticks_after_fork();

}  // namespace kernscope::trace
