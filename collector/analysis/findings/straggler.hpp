#pragma once

#include "analysis/findings/detector.hpp"

namespace kernscope::analysis {

/// The rank that the others wait for. A replay lets no process wait for another, so this counts
/// their waiting instead.
struct Straggler {
  Finding finding;
  bool computes_more = false;  // Otherwise its host holds it up.
};

std::optional<Straggler> find_straggler(const Evidence& evidence);

}  // namespace kernscope::analysis
