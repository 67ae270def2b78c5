// Which part of a run the text speaks of. The verdict, the advice and the tables agree through
// this.
#pragma once

#include "analysis/summary.hpp"

namespace kernscope::report {

/// Busy and idle time together.
model::Ns gpu_span(const analysis::Summary& summary);

/// Idle time is more than a small part of the span.
bool idle_matters(const analysis::Summary& summary);

/// It does, and most of it is one-time start-up.
bool startup_dominates(const analysis::Summary& summary);

/// The longest loop, unless that is a trifle. Null if there is none.
const analysis::RunPart* main_loop(const analysis::Summary& summary);

/// The main loop, if idle time matters and that holds most of it. Else null.
const analysis::RunPart* idle_loop(const analysis::Summary& summary);

inline bool is_wrong(const analysis::Timer& timer) {
  return timer.verdict != analysis::Timer::Verdict::sound &&
         timer.verdict != analysis::Timer::Verdict::unknown;
}

}  // namespace kernscope::report
