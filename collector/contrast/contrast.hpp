// Prints comparisons and studies. docs/compare.md and docs/sweep.md describe what it writes.
#pragma once

#include "compare/comparison.hpp"
#include "report/report.hpp"
#include "sweep/outcome.hpp"

namespace kernscope::contrast {

enum class Format { text, markdown, csv, json };

void write_comparison(const compare::Comparison& comparison, Format format,
                      const report::Screen& screen, report::Output& out);

void write_study(const sweep::Outcome& outcome, Format format, const report::Screen& screen,
                 report::Output& out);

}  // namespace kernscope::contrast
