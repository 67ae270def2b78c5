#pragma once

#include <string>

#include "common/graph.hpp"

namespace samples {

/// Reads Matrix Market, DIMACS, an edge list or ECL's .egr, any of them gzipped or not. An edge
/// list's ids are renumbered in their order. A broken file throws, as "PATH:LINE: what is wrong".
EdgeList read_graph(const std::string& path);

void write_matrix_market(const EdgeList& list, const std::string& path);

}  // namespace samples
