#pragma once

#include <string>
#include <string_view>

#include "report/report.hpp"

namespace kernscope::report {

enum class Style { bold = 1, warning = 33 };

inline std::string styled(std::string_view text, Style style, const Screen& screen) {
  if (!screen.colour) return std::string(text);
  return "\x1b[" + std::to_string(static_cast<int>(style)) + 'm' + std::string(text) + "\x1b[0m";
}

}  // namespace kernscope::report
