// Its users link kernscope_report.
#pragma once

#include <functional>
#include <string>

#include "report/output.hpp"

namespace kernscope::testing {

inline std::string output_of(const std::function<void(report::Output&)>& write) {
  std::string text;
  report::Output out([&](std::string_view part) { text += part; });
  write(out);
  out.flush();
  return text;
}

}  // namespace kernscope::testing
