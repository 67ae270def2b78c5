#pragma once

#include "trace/unwinder.hpp"

namespace kernscope::trace {

/// Given HotSpot's generated code that called its clock, an address that stands for the Java code
/// which asked: a bytecode's, or compiled code's. 0 if it is the JDK's own, or a logger's.
/// `runtime_address` is any in libjvm.
std::uintptr_t java_caller(Unwinder generated, std::uintptr_t runtime_address);

}  // namespace kernscope::trace
