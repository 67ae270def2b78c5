#pragma once

#include <vector>

#include "common/device.hpp"
#include "common/graph.hpp"

namespace samples {

inline constexpr int unreached = -1;

/// The number of steps from `source` to each vertex, found one frontier at a time.
std::vector<int> frontier_bfs(Device device, const Graph& graph, int source);

}  // namespace samples
