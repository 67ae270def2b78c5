#pragma once

#include <cstdint>
#include <string>

namespace kernscope::testing {

/// Writes a recording of about this many events, which is marked as simulated. Each step launches
/// short kernels on two streams under a stopwatch, and then reads back. In one step, three fifths
/// of the way through, the kernel `straggler` runs for 20 ms. It replaces the file.
void generate_recording(std::int64_t events, const std::string& path);

}  // namespace kernscope::testing
