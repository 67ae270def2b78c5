// Masks what looks like a password or a token, because people share recordings.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace kernscope {

/// For text that may hold a command line or a script.
std::string without_secrets(std::string_view text);

/// For the words of a command, of which each may be such a text.
std::vector<std::string> without_secrets(const std::vector<std::string>& command);

}  // namespace kernscope
