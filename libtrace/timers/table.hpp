#pragma once

namespace kernscope::timers {

/// To be called once CUDA has started. Exit handlers run in reverse order, so the pools are then
/// read before CUDA shuts down.
void read_timers_at_exit();

}  // namespace kernscope::timers
