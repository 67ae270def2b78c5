#pragma once

#include <cstdint>
#include <string>

namespace kernscope {

std::string host_name();

/// Whether a process of this machine has that pid and has not ended.
bool is_running(std::int64_t pid);

}  // namespace kernscope
