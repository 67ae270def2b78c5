#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace kernscope::import::kineto {

/// The decimal number times 10 to the power of `decimals`, rounded to the nearest integer. Unlike
/// a double it keeps all 19 digits of a Unix time. It stops at the ends of the 64-bit range.
/// Nothing if the text is not a number.
std::optional<std::int64_t> scaled_decimal(std::string_view text, int decimals);

inline std::optional<std::int64_t> whole_number(std::string_view text) {
  return text.empty() ? std::nullopt : scaled_decimal(text, 0);
}

inline std::optional<std::int64_t> microseconds_as_ns(std::string_view text) {
  return scaled_decimal(text, 3);
}

}  // namespace kernscope::import::kineto
