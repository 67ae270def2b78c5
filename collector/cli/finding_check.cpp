#include "cli/finding_check.hpp"

#include <set>

#include "cli/terminal.hpp"

namespace kernscope::cli {

void FindingCheck::inspect(const analysis::Summary& summary) {
  std::string text;
  std::set<std::string_view> named;
  for (const analysis::Finding& finding : summary.findings) {
    // That one is a pointer, which a healthy program gets too.
    const bool is_fault = finding.id != "dominant-kernel";
    const bool is_asked = std::ranges::any_of(ids_, [&](const std::string& id) {
      return id == finding.id || (id == any_finding && is_fault);
    });
    if (!is_asked || !named.insert(finding.id).second) continue;
    text += (text.empty() ? "" : ", ") + finding.id;
    if (!finding.where.empty()) text += " (" + finding.where + ")";
  }
  found_ = text;
}

int FindingCheck::conclude() const {
  if (!is_wanted() || found_ == "") return 0;
  say(found_ ? "--fail-on: found " + *found_ : "--fail-on: there is no report to check");
  return found_ ? exit_found : exit_unchecked;
}

}  // namespace kernscope::cli
