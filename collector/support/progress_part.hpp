#pragma once

#include "support/progress.hpp"

namespace kernscope {

/// The progress of one step of a job, which takes the whole from one share to another.
inline Progress part_of(Progress whole, double from, double to) {
  return [whole = std::move(whole), from, to](double share) { whole(from + (to - from) * share); };
}

}  // namespace kernscope
