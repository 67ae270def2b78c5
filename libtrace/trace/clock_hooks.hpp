#pragma once

namespace kernscope::trace {

/// At load time. Until then the stand-ins for the C library's clocks ask the kernel.
void find_real_clocks();

}  // namespace kernscope::trace
