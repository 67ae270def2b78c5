#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace kernscope::import::kineto {

inline constexpr int max_nesting = 256;

constexpr bool is_space(char letter) {
  return letter == ' ' || letter == '\n' || letter == '\r' || letter == '\t';
}

/// Appends the JSON value that `text` starts with to `copy`, and returns its length in `text`.
/// Returns nothing, and leaves `copy` as it was, if the text ends too soon to tell.
///
/// It only finds the value's end; the parser judges the rest. On the way it mends the two faults
/// of Kineto's writer that hide that end from a parser: bare quotes in a string, and a key with
/// no value.
std::optional<std::size_t> copy_value(std::string_view text, std::string& copy);

}  // namespace kernscope::import::kineto
