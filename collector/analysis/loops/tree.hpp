#pragma once

#include "analysis/iterations.hpp"
#include "analysis/loops/search.hpp"
#include "analysis/summary.hpp"

namespace kernscope::analysis::looping {

/// The loops of one process, outermost and nested, measured. Parents index into the result.
std::vector<Loop> loops_of(const Sequence& sequence, Search& search, const IterationFile& file);

}  // namespace kernscope::analysis::looping
