#include "compare/named_phase.hpp"

#include "support/error.hpp"

namespace kernscope::compare {
namespace {

using analysis::Phase;

bool path_ends_with(const std::vector<Phase>& phases, const Phase* phase, std::string_view path) {
  while (path.ends_with(phase->name)) {
    path.remove_suffix(phase->name.size());
    if (path.empty()) return true;
    if (!path.ends_with('/') || phase->parent == model::unknown) break;
    path.remove_suffix(1);
    phase = &phases[phase->parent];
  }
  return false;
}

[[noreturn]] void fail_as_absent(const std::vector<Phase>& phases, const std::string& path) {
  constexpr std::size_t most_named = 8;
  if (phases.empty()) fail("there is no phase \"{}\": the program marks no ranges", path);
  std::string names;
  for (std::size_t index = 0; index < std::min(phases.size(), most_named); ++index) {
    names += (index > 0 ? ", " : "") + phases[index].name;
  }
  fail("there is no phase \"{}\", only {}{}", path, names,
       phases.size() > most_named ? " and others" : "");
}

}  // namespace

std::vector<std::size_t> phases_named(const analysis::Summary& summary, const std::string& path) {
  const std::vector<Phase>& phases = summary.phases;
  std::vector<std::size_t> found;
  for (std::size_t index = 0; index < phases.size();) {
    const Phase& phase = phases[index++];
    if (!path_ends_with(phases, &phase, path)) continue;
    if (!phase.times.is_known()) fail("the synchronized time of \"{}\" is unknown", path);
    found.push_back(index - 1);
    while (index < phases.size() && phases[index].depth > phase.depth) ++index;
  }
  if (found.empty()) fail_as_absent(phases, path);
  return found;
}

}  // namespace kernscope::compare
