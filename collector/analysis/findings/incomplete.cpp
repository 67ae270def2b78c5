#include "analysis/findings/detector.hpp"

namespace kernscope::analysis {

std::optional<Finding> incomplete(const Summary& summary) {
  if (summary.complete) return std::nullopt;
  std::string causes;
  for (const model::Notice& notice : summary.notices) {
    if (notice.data_missing) causes += (causes.empty() ? "" : " ") + notice.text;
  }
  return Finding{.id = "incomplete",
                 .title = "Data is missing",
                 .evidence = causes,
                 .advice = "The true totals are unknown: take these as lower bounds."};
}

}  // namespace kernscope::analysis
