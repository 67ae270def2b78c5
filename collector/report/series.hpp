// The loops and phases whose iterations are known, as one list.
#pragma once

#include "analysis/iterations.hpp"
#include "analysis/summary.hpp"

namespace kernscope::report {

struct Series {
  const analysis::IterationSeries& iterations;
  std::optional<std::int64_t> loop;  // An index into Summary::loops,
  std::optional<std::string> phase;  // or a path.
};

/// Phases first.
std::vector<Series> all_series(const analysis::Summary& summary);

/// "step/forward", "inner loop x 12". It has not been through `printable`.
std::string series_name(const analysis::Summary& summary, const Series& series);

/// The first phase with a noted frontier, which says more than any loop that was found. Or null.
const analysis::Phase* frontier_phase(const analysis::Summary& summary);

}  // namespace kernscope::report
