#pragma once

namespace kernscope::trace {

/// Before Python starts: arranges for its clock functions to be wrapped as their modules are made.
/// A return address cannot tell a script's reads from the interpreter's own.
void watch_python_clocks();

}  // namespace kernscope::trace
