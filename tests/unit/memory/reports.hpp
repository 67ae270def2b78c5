#pragma once

#include "import/import.hpp"
#include "report/report.hpp"
#include "testing/files.hpp"
#include "testing/output.hpp"

namespace kernscope::testing {

inline model::Recording real_trace(const std::string& name) {
  return import::open_any(shared_file("traces/" + name));
}

inline std::string report_of(const model::Recording& recording,
                             const report::Options& options = {}) {
  return output_of([&](report::Output& out) {
    report::write_report(recording, analysis::summarize(recording), options, out);
  });
}

}  // namespace kernscope::testing
