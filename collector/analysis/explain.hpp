#pragma once

#include "analysis/replay/survey.hpp"

namespace kernscope::analysis {

/// The second reading: follows the program call by call, with the loops and workers that the first
/// has found, and adds phases, timers, gaps and findings to the summary.
void explain(const model::Recording& recording, const Survey& survey, Summary& summary,
             const Progress& progress);

}  // namespace kernscope::analysis
