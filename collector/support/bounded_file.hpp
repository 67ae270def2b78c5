#pragma once

#include <optional>
#include <string>

namespace kernscope {

/// All of a file or a pipe; nothing if it has more than `max_bytes`.
std::optional<std::string> read_at_most(const std::string& path, std::size_t max_bytes);

}  // namespace kernscope
