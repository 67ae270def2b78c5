// The buffers that CUPTI fills with activity records.
#pragma once

#include "trace/cupti_library.hpp"

namespace kernscope::trace {

/// Never hands out a null one, which CUPTI before 12.9 does not survive.
void on_buffer_requested(std::uint8_t** buffer, std::size_t* size, std::size_t* max_records);

void on_buffer_completed(CUcontext, std::uint32_t, std::uint8_t* buffer, std::size_t size,
                         std::size_t used);

}  // namespace kernscope::trace
