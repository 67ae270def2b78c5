#pragma once

#include <cstdint>
#include <string>

namespace kernscope {

std::string host_name();

/// An environment variable; empty if it is not set.
std::string variable(const char* name);

/// The file that a shell would run for this word; empty if there is none.
std::string find_program(const std::string& word);

/// Whether a process of this machine has that pid and has not ended.
bool is_running(std::int64_t pid);

}  // namespace kernscope
