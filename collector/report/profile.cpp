#include "report/profile.hpp"

#include "report/row_names.hpp"

namespace kernscope::report {
namespace {

using Rows = std::vector<ProfileRow>;

void add(Rows& rows, const std::vector<analysis::KernelTimes>& kernels) {
  for (const auto& kernel : kernels)
    rows.push_back({kernel.name, kernel.short_name, kernel.timing});
}

void add(Rows& rows, const std::vector<analysis::Transfers>& transfers) {
  for (const auto& row : transfers) {
    const std::string name = "[CUDA " + row_name(row) + "]";
    rows.push_back({.name = name, .short_name = name, .timing = row.timing, .bytes = row.bytes});
  }
}

void add(Rows& rows, const auto& others) {
  for (const auto& row : others) rows.push_back({row_name(row), row_name(row), row.timing});
}

ProfilePart part_of(std::string_view type, const auto&... sources) {
  Rows rows;
  (add(rows, sources), ...);
  analysis::sort_longest_first(rows);
  const auto whole = static_cast<double>(analysis::combined(rows).total);
  for (ProfileRow& row : rows) {
    if (whole > 0) row.percent = 100 * static_cast<double>(row.timing.total) / whole;
  }
  return {type, std::move(rows)};
}

}  // namespace

std::vector<ProfilePart> profile_of(const analysis::Summary& summary) {
  std::vector<ProfilePart> parts;
  parts.push_back(part_of("GPU activities", summary.kernels, summary.copies, summary.memsets));
  parts.push_back(part_of("API calls", summary.calls));
  parts.push_back(part_of("Ranges", summary.ranges));
  parts.push_back(part_of("Managed memory", summary.paging));
  std::erase_if(parts, [](const ProfilePart& part) { return part.rows.empty(); });
  return parts;
}

}  // namespace kernscope::report
