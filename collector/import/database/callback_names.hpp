#pragma once

#include <cstdint>
#include <string>

namespace kernscope::import {

/// The call that one of CUPTI's callback ids stands for. The two APIs are numbered apart.
std::string runtime_call_name(std::int64_t callback_id);
std::string driver_call_name(std::int64_t callback_id);

}  // namespace kernscope::import
