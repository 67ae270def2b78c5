// The full table that nvprof printed, for text and CSV.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "analysis/summary.hpp"

namespace kernscope::report {

struct ProfileRow {
  std::string name, short_name;
  analysis::Timing timing;
  double percent = 0;  // Of the time of all rows of its type.
  std::int64_t bytes = 0;
};

struct ProfilePart {
  std::string_view type;  // Such as "GPU activities".
  std::vector<ProfileRow> rows;
};

/// The parts that have rows.
std::vector<ProfilePart> profile_of(const analysis::Summary& summary);

}  // namespace kernscope::report
