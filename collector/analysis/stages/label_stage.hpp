#pragma once

#include "analysis/explanation.hpp"

namespace kernscope::analysis {

/// Only a kernel's stage depends on its name.
inline Stage stage_unless_kernel(const model::Label& label) {
  if (label.direction == model::Direction::peer_to_peer) return Stage::communication;
  return model::runs_on_gpu(label.kind) ? Stage::transfer : Stage::other;
}

}  // namespace kernscope::analysis
