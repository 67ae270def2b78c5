#pragma once

#include "analysis/summary.hpp"

namespace kernscope::analysis {

/// Cuts the run at its first call and round its outermost loops. The parts have only their times
/// yet. With several processes, the loops are those of the one that loops longest.
std::vector<RunPart> cut_run(const model::Recording& recording, const Summary& summary);

}  // namespace kernscope::analysis
