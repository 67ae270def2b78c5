#include "report/series.hpp"

#include "report/listings.hpp"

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

}  // namespace kernscope::report
