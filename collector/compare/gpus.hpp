#pragma once

#include <string>

#include "analysis/summary.hpp"

namespace kernscope::compare {

/// Those that worked, such as "2 x NVIDIA H100". Empty if none did.
std::string gpus_of(const analysis::Summary& summary);

}  // namespace kernscope::compare
