#pragma once

#include <functional>

namespace kernscope {

/// Told the share of a long job that is done, from 0 to 1, about once per block of work.
using Progress = std::function<void(double)>;

inline void no_progress(double /*share*/) {}

}  // namespace kernscope
