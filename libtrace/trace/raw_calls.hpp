#pragma once

namespace kernscope::trace {

/// At load time.
void prepare_raw_call_hook();

/// As syscall(), but unseen by our stand-in. It also works before any constructor has run, when
/// allocators make calls, and before this library is relocated, when ifunc resolvers do.
long enter_kernel(long number, long a, long b, long c = 0, long d = 0, long e = 0,
                  long f = 0) asm("kernscope_enter_kernel");

}  // namespace kernscope::trace
