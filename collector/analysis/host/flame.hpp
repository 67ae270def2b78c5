#pragma once

#include <array>

#include "analysis/host/host_code.hpp"

namespace kernscope::analysis {

/// One function of a flame graph, as called along one path.
struct FlameNode {
  FrameId frame = 0;  // At the line that has most of its time.
  std::int32_t parent = model::unknown, depth = 0;
  Ns offset = 0, time = 0;  // Its children lie within that stretch.
  std::array<Ns, std::size(model::activity_names)> activities{};

  model::Activity main_activity() const;
};

/// Of what `stacks_in` gives. The first is the root, which has no frame; empty if there is no time.
/// Each is followed by its children, the longest first.
std::vector<FlameNode> flame_of(const HostCode& code, const std::vector<HostCode::Spell>& stacks);

}  // namespace kernscope::analysis
