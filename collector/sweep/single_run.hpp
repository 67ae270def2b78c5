#pragma once

#include "sweep/study.hpp"

namespace kernscope::sweep {

/// The run was ended for a signal to this process, such as Ctrl-C.
struct Interrupted {
  int signal;
};

/// Records the command into the result's folder, and fills in what it showed or why it failed.
/// Returns false if it ran out of time; 0 seconds is no limit.
bool run_once(const Words& command, const Plan& plan, double timeout_seconds, Result& result);

}  // namespace kernscope::sweep
