#pragma once

#include "analysis/summary.hpp"
#include "report/report.hpp"

namespace kernscope::report {

/// All that a format is made from.
struct Report {
  const model::Recording& recording;
  const analysis::Summary& summary;
  const Options& options;
};

void write_text(const Report& report, Output& out);
void write_json(const Report& report, Output& out);
void write_csv(const Report& report, Output& out);

}  // namespace kernscope::report
