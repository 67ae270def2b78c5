#pragma once

#include "analysis/explanation.hpp"

namespace kernscope::analysis {

/// Gives each of a Summary's phases, in their order, its path: "step/forward".
class PhasePaths {
 public:
  std::string next(const Phase& phase) {
    starts_.resize(phase.depth + 1);
    path_.resize(starts_.back());
    std::string shown = (path_.size() > max_ancestor_bytes ? ".../" : path_) + phase.name;
    starts_.push_back(path_.append(phase.name).append("/").size());
    return shown;
  }

 private:
  // Whole paths would grow with the square of the depth.
  static constexpr std::size_t max_ancestor_bytes = 2000;

  std::string path_;
  std::vector<std::size_t> starts_{0};  // By depth: where in the path the name goes.
};

}  // namespace kernscope::analysis
