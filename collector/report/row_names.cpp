#include "report/row_names.hpp"

#include <fmt/core.h>

#include "model/names.hpp"
#include "support/units.hpp"

namespace kernscope::report {

std::string row_name(const analysis::Transfers& row) {
  const std::string_view source = model::name_of(row.source), target = model::name_of(row.target);
  // The direction already says which end is device memory.
  const auto says_more = [](model::Memory memory) {
    return memory != model::Memory::device && memory != model::Memory::unspecified;
  };
  if (says_more(row.source) && says_more(row.target) && source != target) {
    return fmt::format("{}, {} to {}", row.name, source, target);
  }
  if (!says_more(row.source) && !says_more(row.target)) return row.name;
  return fmt::format("{}, {}", row.name, says_more(row.source) ? source : target);
}

std::string row_name(const analysis::RangeTimes& row) {
  std::string name = row.name.empty() ? "(unnamed)" : row.name;
  if (!row.domain.empty()) name += " (" + row.domain + ")";
  return row.unfinished ? name + " (unfinished)" : name;
}

std::string row_name(const analysis::Phase& phase) {
  constexpr std::int32_t max_indented_depth = 12;
  std::string name(std::size_t{2} * std::min(phase.depth, max_indented_depth), ' ');
  if (phase.depth > max_indented_depth) name += fmt::format("[{}] ", phase.depth);
  return name + (phase.name.empty() ? "(unnamed)" : phase.name);
}

std::string row_name(const analysis::DeviceUse& use) {
  if (use.device.number == model::unknown) return "unknown";
  return fmt::format("{} {}", use.device.number, model_name(use.device));
}

std::string row_name(const analysis::Loop& loop) {
  return "loop x " + count_text(loop.iterations);
}

std::string row_name(const analysis::Summary& summary, const analysis::RunPart& part) {
  constexpr const char* kinds[] = {"before CUDA",   "set-up",   "loop",
                                   "between loops", "GPU work", "tear-down"};
  return part.loop != model::unknown ? row_name(summary.loops[part.loop])
                                     : kinds[static_cast<std::size_t>(part.kind)];
}

std::string model_name(const model::Device& device) {
  std::string_view name = device.name;
  for (const std::string_view brand : {"NVIDIA ", "GeForce ", "Tesla "}) {
    if (name.starts_with(brand)) name.remove_prefix(brand.size());
  }
  return std::string(name);
}

}  // namespace kernscope::report
