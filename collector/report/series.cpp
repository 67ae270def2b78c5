#include "report/series.hpp"

#include "report/listings.hpp"
#include "report/row_names.hpp"

namespace kernscope::report {

std::vector<Series> all_series(const analysis::Summary& summary) {
  std::vector<Series> all;
  for_each_path(summary, [&](const analysis::Phase& phase, std::string_view path) {
    if (phase.series) all.push_back({*phase.series, std::nullopt, std::string(path)});
  });
  for (std::int64_t index = 0; index < std::ssize(summary.loops); ++index) {
    if (const auto& series = summary.loops[index].series) all.push_back({*series, index});
  }
  return all;
}

std::string series_name(const analysis::Summary& summary, const Series& series) {
  if (!series.loop) return series.phase.value_or("");
  const analysis::Loop& loop = summary.loops[*series.loop];
  return (loop.parent != model::unknown ? "inner " : "") + row_name(loop);
}

const analysis::Phase* frontier_phase(const analysis::Summary& summary) {
  for (const analysis::Phase& phase : summary.phases) {
    if (phase.series && phase.series->sums().frontier_peak.iteration > 0) return &phase;
  }
  return nullptr;
}

}  // namespace kernscope::report
