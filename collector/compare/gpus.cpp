#include "compare/gpus.hpp"

#include <map>

namespace kernscope::compare {

std::string gpus_of(const analysis::Summary& summary) {
  std::map<std::string, int> counts;
  for (const analysis::DeviceUse& use : summary.devices) {
    ++counts[use.device.name.empty() ? "unnamed GPU" : use.device.name];
  }
  std::string text;
  for (const auto& [name, count] : counts) {
    text += text.empty() ? "" : " + ";
    text += count > 1 ? std::to_string(count) + " x " + name : name;
  }
  return text;
}

}  // namespace kernscope::compare
