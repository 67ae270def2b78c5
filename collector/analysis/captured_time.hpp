#pragma once

#include <vector>

#include "model/catalog.hpp"

namespace kernscope::analysis {

/// A clock that stands still while capture is off, when nothing is known of the GPU.
class CapturedTime {
 public:
  explicit CapturedTime(const std::vector<model::Window>& windows);

  model::Ns between(model::Ns start, model::Ns end) const {
    return windows_.empty() ? end - start : until(end) - until(start);
  }

 private:
  model::Ns until(model::Ns time) const;

  const std::vector<model::Window>& windows_;
  std::vector<model::Ns> before_;  // For each window, the length of those before it.
};

}  // namespace kernscope::analysis
