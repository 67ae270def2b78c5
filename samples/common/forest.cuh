// Disjoint sets that many threads join at once.
#pragma once

#include "common/access.cuh"

namespace samples {

/// A parent is never above its child, so a root is the least of its set. An old parent is still in
/// the set and below the child, which makes stale loads and lost stores harmless.
template <class Access>
struct Forest {
  int* parents;

  ANYWHERE int root(int vertex) const {
    for (int parent = Access::load(parents[vertex]); parent != vertex;) {
      const int above = Access::load(parents[parent]);
      if (above != parent) Access::store(parents[vertex], above);  // Shortens the path.
      vertex = parent;
      parent = above;
    }
    return vertex;
  }

  /// Whether this call joined two sets. Only an exchange can tell that a root still is one.
  ANYWHERE bool join(int one, int other) const {
    for (one = root(one), other = root(other); one != other;) {
      const int low = one < other ? one : other, high = one < other ? other : one;
      one = high;
      if (Atomic<int>(parents[high]).compare_exchange_strong(one, low, relaxed)) return true;
      other = low;  // And `one` is now the parent of `high`.
    }
    return false;
  }
};

struct MakeSets {
  int* parents;

  ANYWHERE void operator()(int vertex) const { parents[vertex] = vertex; }
};

}  // namespace samples
