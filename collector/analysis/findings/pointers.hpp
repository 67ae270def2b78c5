// Findings that follow from the summary's memory and launch shapes. They claim no saving.
#pragma once

#include "analysis/summary.hpp"

namespace kernscope::analysis {

std::optional<Finding> out_of_memory(const Summary& summary);

/// The last line of its advice is a command.
std::optional<Finding> dominant_kernel(const Summary& summary);

}  // namespace kernscope::analysis
