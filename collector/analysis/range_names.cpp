#include "analysis/range_names.hpp"

#include <algorithm>
#include <cctype>
#include <numeric>

namespace kernscope::analysis {
namespace {

// Each number becomes `*`, unless letters follow it, as in `conv2d`.
std::string pattern_of(std::string_view name) {
  constexpr std::string_view digits = "0123456789";
  std::string pattern;
  for (std::size_t done = 0; done < name.size();) {
    const std::size_t start = std::min(name.find_first_of(digits, done), name.size());
    const std::size_t end = std::min(name.find_first_not_of(digits, start), name.size());
    const bool is_number =
        start < end &&
        (end == name.size() || std::isalpha(static_cast<unsigned char>(name[end])) == 0);
    pattern.append(name.substr(done, (is_number ? start : end) - done))
        .append(is_number ? "*" : "");
    done = end;
  }
  return pattern;
}

// torch.autograd.profiler.emit_nvtx numbers every call of an operator.
bool is_pytorch_operator(std::string_view name) {
  return name.find(", op_id = ") != name.npos || name.find(", seq = ") != name.npos;
}

}  // namespace

RangeNames::RangeNames(const model::Catalog& catalog)
    : catalog_(catalog), families_(catalog.strings.size()) {
  std::iota(families_.begin(), families_.end(), 0);
  std::vector<bool> seen(catalog.strings.size());
  std::vector<std::pair<std::size_t, model::StringId>> by_pattern;
  for (const model::Label& label : catalog.labels) {
    if (label.kind != model::Kind::range || seen[label.name]) continue;
    seen[label.name] = true;
    by_pattern.emplace_back(std::hash<std::string>()(pattern_of(catalog.strings[label.name])),
                            label.name);
  }
  std::sort(by_pattern.begin(), by_pattern.end());
  for (auto first = by_pattern.begin(), after = first; first != by_pattern.end(); first = after) {
    after = std::find_if(first, by_pattern.end(),
                         [&](const auto& name) { return name.first != first->first; });
    const bool has_many = static_cast<std::size_t>(after - first) > max_numbers_in_names;
    if (!has_many && !is_pytorch_operator(catalog.strings[first->second])) continue;
    patterns_[first->second] = pattern_of(catalog.strings[first->second]);
    for (auto member = first; member != after; ++member) families_[member->second] = first->second;
  }
}

bool RangeNames::counts(const model::Label& label) const {
  return patterns_.contains(family(label)) || ((label.flags & model::flag::numbered) != 0 &&
                                               catalog_.strings[label.name].ends_with('#'));
}

bool RangeNames::has_doubtful_numbers() const {
  return std::ranges::any_of(catalog_.labels, [&](const model::Label& label) {
    return label.kind == model::Kind::range && (label.flags & model::flag::numbered) != 0 &&
           !counts(label);
  });
}

std::string RangeNames::shared_name(const model::Label& label) const {
  const auto pattern = patterns_.find(family(label));
  const std::string& stem =
      pattern != patterns_.end() ? pattern->second : catalog_.strings[label.name];
  if ((label.flags & model::flag::numbered) == 0) return stem;
  const std::size_t last_letter = stem.find_last_not_of("# ");
  if (!stem.ends_with('#') || last_letter == std::string::npos) return stem + '*';
  return stem.substr(0, last_letter + 1);
}

}  // namespace kernscope::analysis
