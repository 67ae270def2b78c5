// The top of every text report. Each function gives whole lines, of at most 80 cells.
#pragma once

#include <string>
#include <vector>

#include "report/formats.hpp"

namespace kernscope::report {

using Lines = std::vector<std::string>;

/// What was recorded, on which GPU and by what.
std::string title(const Report& report);

/// That the GPU is simulated, what is missing, and the recording's other notices.
Lines warnings(const Report& report);

/// How long the run took, and how much of that the GPU worked.
Lines verdict(const Report& report);

}  // namespace kernscope::report
