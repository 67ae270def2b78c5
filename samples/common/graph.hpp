// Graphs as lists of edges and in compressed sparse rows, and generators for them.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace samples {

/// Both directions of each entry must fit an int.
inline constexpr std::uint64_t most_entries = (1 << 30) - 1;

struct Edge {
  int from = 0, to = 0;
  float weight = 1;
};

/// The entries of a file or a generator, loops and repeats included. Vertices count from 0.
struct EdgeList {
  int vertices = 0;
  std::vector<Edge> edges;
  bool symmetric = false;  // Each entry stands for both directions.
};

/// A graph without loops or repeats. Row v is neighbours[offsets[v]] up to the next row, sorted.
struct Graph {
  std::vector<int> offsets;
  std::vector<int> neighbours;

  int vertices() const { return static_cast<int>(offsets.size()) - 1; }
  int arcs() const { return offsets.back(); }  // An undirected edge is two of them.
  int degree(int vertex) const { return offsets[vertex + 1] - offsets[vertex]; }
  std::span<const int> row(int vertex) const {
    return std::span(neighbours).subspan(offsets[vertex], degree(vertex));
  }

  /// For each arc, the vertex whose row it is in.
  std::vector<int> arc_sources() const;
};

enum class Direction { forwards, backwards, both };

Graph graph_of(const EdgeList& list, Direction direction);

/// 2^scale vertices in a lattice of streets that run in alternate directions. Like a road network:
/// low degrees, and far across. The seed picks the weights.
EdgeList grid_edges(int scale, std::uint32_t seed);

/// 2^scale vertices and 16 entries for each. Like a social network: a few hubs, of which vertex 0
/// is the largest, and few steps across.
EdgeList rmat_edges(int scale, std::uint32_t seed);

}  // namespace samples
