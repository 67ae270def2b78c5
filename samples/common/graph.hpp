// Undirected graphs in compressed sparse rows, and generators for them.
#pragma once

#include <cstdint>
#include <vector>

namespace samples {

/// The neighbours of v are neighbours[offsets[v]] up to neighbours[offsets[v + 1]], exclusive.
struct Graph {
  std::vector<int> offsets;
  std::vector<int> neighbours;

  int vertices() const { return static_cast<int>(offsets.size()) - 1; }
  int edges() const { return static_cast<int>(neighbours.size() / 2); }
};

/// 2^scale vertices in a lattice, as square as possible. Like a road network: low degrees, and far
/// across.
Graph grid_graph(int scale);

/// 2^scale vertices and 16 edges for each, loops and repeats included. Like a social network: a few
/// hubs, of which vertex 0 is the largest, and few steps across.
Graph rmat_graph(int scale, std::uint32_t seed);

}  // namespace samples
