#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace kernscope::analysis {

/// A different short name for each of these different kernels: the function, the functors among its
/// template arguments, and whatever else it takes to tell it from the others.
std::vector<std::string> short_names(std::span<const std::string_view> names);

}  // namespace kernscope::analysis
