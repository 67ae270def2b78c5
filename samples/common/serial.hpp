// What the serial references share.
#pragma once

#include <vector>

#include "common/graph.hpp"

namespace samples {

inline constexpr int unlabelled = -1;

/// Gives `label` to `start` and to all that it reaches through unlabelled vertices.
inline void flood(const Graph& graph, int start, int label, std::vector<int>& labels) {
  if (labels[start] != unlabelled) return;
  labels[start] = label;
  for (std::vector<int> stack{start}; !stack.empty();) {
    const int vertex = stack.back();
    stack.pop_back();
    for (const int next : graph.row(vertex)) {
      if (labels[next] != unlabelled) continue;
      labels[next] = label;
      stack.push_back(next);
    }
  }
}

/// Each component is labelled with one of its own vertices.
inline int count_components(const std::vector<int>& labels) {
  int count = 0;
  for (int vertex = 0; vertex < std::ssize(labels); ++vertex) count += labels[vertex] == vertex;
  return count;
}

}  // namespace samples
