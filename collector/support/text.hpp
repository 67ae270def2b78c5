#pragma once

#include <string>
#include <string_view>

namespace kernscope {

/// The text with each invalid UTF-8 sequence replaced by U+FFFD.
std::string valid_utf8(std::string_view text);

/// The text made safe for a terminal: valid UTF-8, with control characters and those that reorder
/// a line spelled out, as in `\x1b`.
std::string printable(std::string_view text);

enum class Parameters { kept, dropped };  // The return type goes with them.

/// The C++ name for a mangled symbol. Any other text comes back as it is.
std::string demangled(const std::string& symbol, Parameters parameters = Parameters::kept);

}  // namespace kernscope
