#pragma once

#include <string>

#include "model/catalog.hpp"

namespace kernscope::analysis {

/// The one name for all ranges of a label: `step` for `step#11`, and `batch *` for `batch 11`.
std::string shared_range_name(const model::Catalog& catalog, const model::Label& label);

}  // namespace kernscope::analysis
