// The life of the driver in a process: injection, forks and exit.
#pragma once

#include <cuda.h>

namespace kernscope::sim {

/// Does the work of the first cuInit. Other threads wait for it.
CUresult start_driver();

/// What a call gets for the state of the driver alone.
CUresult driver_status();

void require_driver();

}  // namespace kernscope::sim
