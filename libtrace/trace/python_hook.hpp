// Starts kernscope's Python package in a program that imports PyTorch. Unlike a sitecustomize on
// PYTHONPATH, this changes nothing for any other program, and works under `python -I`.
#pragma once

#include "trace/python_api.hpp"

namespace kernscope::trace {

/// For each extension module that Python has just started, with the GIL held.
void run_hook_if_pytorch(python::Object* module);

}  // namespace kernscope::trace
