#pragma once

#include "import/input.hpp"
#include "import/intake.hpp"
#include "support/progress.hpp"

namespace kernscope::import {

/// Reads a trace of the PyTorch profiler, in the old schema or the new.
void read_kineto(Input& input, Intake& intake, const Progress& progress);

}  // namespace kernscope::import
