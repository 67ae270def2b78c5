#pragma once

#include "common/graph.hpp"
#include "common/input.hpp"

namespace samples {

/// Reads a SNAP or CSV list of edges, from the input's current line on. `comment` is the last
/// one above that line.
EdgeList read_edge_list(Input& input, std::string_view comment);

}  // namespace samples
