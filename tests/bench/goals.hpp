#pragma once

#include <map>
#include <string>
#include <vector>

namespace kernscope::testing {

/// The values of each repetition, by "BENCHMARK COUNTER". A benchmark's own time is its counter
/// `s`.
using Figures = std::map<std::string, std::vector<double>>;

/// Prints those of the project's goals of speed and size that have a figure, and counts the others.
void print_goals(const Figures& figures);

}  // namespace kernscope::testing
