#pragma once

#include <cstddef>
#include <cstdint>

namespace kernscope::trace {

/// Copies what matters of each of CUPTI's records into the spool. That cannot be left to the
/// collector, since records point into this process, and only CUPTI knows their sizes.
void spool_activity_records(std::uint8_t* buffer, std::size_t used);

}  // namespace kernscope::trace
