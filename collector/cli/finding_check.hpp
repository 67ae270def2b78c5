#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/summary.hpp"

namespace kernscope::cli {

inline constexpr int exit_unchecked = 1, exit_found = 3;
inline constexpr std::string_view any_finding = "any";

/// What --fail-on asks for.
class FindingCheck {
 public:
  explicit FindingCheck(std::vector<std::string> ids) : ids_(std::move(ids)) {}

  bool is_wanted() const { return !ids_.empty(); }
  void inspect(const analysis::Summary& summary);

  /// The exit code: 3 if such a finding is present, and 1 if there was nothing to inspect. Either
  /// comes with a line on standard error.
  int conclude() const;

 private:
  std::vector<std::string> ids_;
  std::optional<std::string> found_;
};

}  // namespace kernscope::cli
