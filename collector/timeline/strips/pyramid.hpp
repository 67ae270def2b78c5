#pragma once

#include <array>
#include <vector>

#include "model/zoom.hpp"

namespace kernscope::timeline {

using model::Glance;

/// A tree over glances, in which each node sums up four. It owns nothing, and is never empty.
class Pyramid {
 public:
  /// Appends the upper levels to the leaves.
  static void raise(std::vector<Glance>& nodes) {
    nodes.reserve(nodes.size() + nodes.size() / 3 + max_levels / 4);
    for (std::size_t first = 0, last = nodes.size(); last - first > 1;
         first = last, last = nodes.size()) {
      for (std::size_t child = first; child < last; ++child) {
        if ((child - first) % fan == 0) nodes.emplace_back();
        nodes.back().merge(nodes[child]);
      }
    }
  }

  Pyramid(const Glance* nodes, std::size_t leaves) : nodes_(nodes) {
    starts_[0] = 0, starts_[1] = leaves;
    for (; leaves > 1; ++top_) {
      leaves = (leaves + fan - 1) / fan;
      starts_[top_ + 2] = starts_[top_ + 1] + leaves;
    }
  }

  /// Goes below each node for which `open(node)` holds, and calls `leaf(index)` below a leaf.
  void walk(bool forward, auto&& open, auto&& leaf) const {
    visit(top_, 0, 1, forward, open, leaf);
  }

 private:
  static constexpr std::size_t fan = 4, max_levels = 33;

  void visit(std::size_t level, std::size_t first, std::size_t count, bool forward, auto& open,
             auto& leaf) const {
    for (std::size_t turn = 0; turn < count; ++turn) {
      const std::size_t index = first + (forward ? turn : count - 1 - turn);
      if (!open(nodes_[starts_[level] + index])) continue;
      if (level == 0) {
        leaf(index);
      } else {
        const std::size_t below = starts_[level] - starts_[level - 1] - index * fan;
        visit(level - 1, index * fan, std::min(fan, below), forward, open, leaf);
      }
    }
  }

  const Glance* nodes_;
  std::array<std::size_t, max_levels + 1> starts_;  // Of each level, the leaves first.
  std::size_t top_ = 0;
};

}  // namespace kernscope::timeline
