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
  if (short_names_.empty()) {
    for (const KernelTimes& kernel : summary_.kernels)
      short_names_[kernel.name] = kernel.short_name;
  }
  const auto found = short_names_.find(full_name);
  return std::string(found != short_names_.end() ? found->second : full_name);
}

std::string Names::call(model::LabelId id) const {
  const model::Label& label = catalog_.labels[id];
  const std::string& name = catalog_.strings[label.name];
  return label.site != 0 ? name + " at " + site(label.site) : name;
}

}  // namespace kernscope::analysis
