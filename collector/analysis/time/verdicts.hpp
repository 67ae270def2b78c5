#pragma once

#include "analysis/explanation.hpp"

namespace kernscope::analysis {

/// By its times and its start-up alone.
Timer::Verdict verdict_on(const Timer& timer);

}  // namespace kernscope::analysis
