// Reads the calling thread's own Python frames, with or without the GIL. They stand still while the
// thread is in native code, and keep their code objects alive. No reference count is touched.
#pragma once

#include "spool/sampling.hpp"
#include "trace/stack.hpp"

namespace kernscope::trace {

/// At load time. False unless the program is linked with a CPython whose layout is known.
bool recognise_python();

/// Tells the collector what it needs to read the same frames from outside.
void describe_python(spool::Mailbox& mailbox);

/// The innermost frame of the user's. False if there is none.
bool capture_python_call(Stack& stack);

/// False unless the innermost frame is the user's, or timeit's on behalf of the user.
bool capture_python_read(Stack& stack);

void describe_python_frame(const Stack::Frame& frame, SiteText& text);

}  // namespace kernscope::trace
