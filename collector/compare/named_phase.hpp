#pragma once

#include <string>
#include <vector>

#include "analysis/summary.hpp"

namespace kernscope::compare {

/// The phases whose path is this or ends with it, as indexes, less those inside another of them.
/// Fails if there is none, or if their synchronized time is unknown.
std::vector<std::size_t> phases_named(const analysis::Summary& summary, const std::string& path);

}  // namespace kernscope::compare
