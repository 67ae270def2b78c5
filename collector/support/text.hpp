#pragma once

#include <charconv>
#include <optional>
#include <string>
#include <string_view>

namespace kernscope {

/// The text with each invalid UTF-8 sequence replaced by U+FFFD.
std::string valid_utf8(std::string_view text);

/// The text made safe for a terminal: valid UTF-8, with control characters and those that reorder
/// a line spelled out, as in `\x1b`.
std::string printable(std::string_view text);

/// Changes only ASCII letters.
std::string lower_case(std::string_view text);

/// None unless the whole text is the number.
template <typename Number>
std::optional<Number> number_in(std::string_view text) {
  Number number{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

enum class Parameters { kept, dropped };  // The return type goes with them.

/// The C++ name for a mangled symbol. Any other text comes back as it is.
std::string demangled(const std::string& symbol, Parameters parameters = Parameters::kept);

}  // namespace kernscope
