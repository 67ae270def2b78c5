#include "analysis/time/names.hpp"

#include <fmt/core.h>

namespace kernscope::analysis {

std::string Names::site(model::SiteId id) const {
  const model::Site& site = catalog_.sites[id];
  const std::string_view path = catalog_.strings[site.file];
  const std::string_view file = path.substr(path.rfind('/') + 1);
  if (site.line > 0) return fmt::format("{}:{}", file, site.line);
  const std::string_view signature = catalog_.strings[site.function];
  const std::string_view function = signature.substr(0, signature.find('(', 1));
  if (function.empty() || file.empty()) return std::string(file.empty() ? function : file);
  return fmt::format("{} ({})", function, file);
}

std::string Names::operation(std::string_view full_name) const {
  if (kernels_.empty()) {
    kernels_.reserve(summary_.kernels.size());
    for (const KernelTimes& kernel : summary_.kernels) kernels_[kernel.name] = &kernel;
  }
  const auto found = kernels_.find(full_name);
  return found != kernels_.end() ? found->second->short_name : std::string(full_name);
}

std::string Names::call(model::LabelId id) const {
  const model::Label& label = catalog_.labels[id];
  const std::string& name = catalog_.strings[label.name];
  return label.site != 0 ? name + " at " + site(label.site) : name;
}

}  // namespace kernscope::analysis
