#include "report/report.hpp"

#include "report/formats.hpp"

namespace kernscope::report {

void write_report(const model::Recording& recording, const analysis::Summary& summary,
                  const Options& options, Output& out) {
  const Report report{recording, summary, options};
  switch (options.format) {
    case Format::text: return write_text(report, out);
    case Format::json: return write_json(report, out);
    case Format::csv: return write_csv(report, out);
  }
}

}  // namespace kernscope::report
