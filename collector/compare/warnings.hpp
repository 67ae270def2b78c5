#pragma once

#include "compare/comparison.hpp"

namespace kernscope::compare {

/// What, other than the program, may explain a difference.
std::vector<model::Notice> warnings_about(std::span<const Run> before, std::span<const Run> after);

}  // namespace kernscope::compare
