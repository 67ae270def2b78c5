// Defined in the file that generate/callback_names.cmake writes. Null for an unknown id.
#pragma once

namespace kernscope::sim {

const char* runtime_callback_name(unsigned id);
const char* driver_callback_name(unsigned id);

}  // namespace kernscope::sim
