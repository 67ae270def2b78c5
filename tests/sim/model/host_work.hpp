// What the host must really do for the device and cannot do inside the call: host functions, and
// the moving of bytes for large asynchronous copies. One helper thread does it in order of time.
#pragma once

#include <functional>

#include "model/clock.hpp"

namespace kernscope::sim {

/// Runs the job after those that come no later in `order`, and not before the time `due`.
void defer(Nanos order, std::function<void()> job, Nanos due = 0);

bool host_work_pending(Nanos up_to);

void await_host_work(Nanos up_to);

}  // namespace kernscope::sim
