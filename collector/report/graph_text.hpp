// What the text report says of iterations and stages.
#pragma once

#include "report/cells.hpp"
#include "report/report.hpp"

namespace kernscope::report {

/// For the overview: what bounds the main loop's iterations, and where they peak. May be empty.
std::string iteration_sentences(const analysis::Summary& summary);

/// For the overview: the stages of the run, and of its slowest timer or phase. Empty unless some
/// are those of a graph workload.
std::string stage_sentences(const analysis::Summary& summary);

/// A table for each loop and repeated phase. Returns how many.
std::size_t write_iterations(const analysis::Summary& summary, const Screen& screen, Output& out);

}  // namespace kernscope::report
