#include "analysis/host/stack_text.hpp"

#include <fmt/format.h>

namespace kernscope::analysis {

std::string stack_text(const HostCode& code, FrameId stack) {
  constexpr std::size_t max_parts = 12;
  std::vector<std::string> parts;
  while (stack != 0 && parts.size() < max_parts) {
    parts.push_back(text_of(code.frames[stack]));
    const auto is_librarys = [&](FrameId id) { return id != 0 && !code.frames[id].is_users; };
    FrameId next = code.frames[stack].caller;
    int skipped = 0;
    for (; is_librarys(stack) && is_librarys(next) && is_librarys(code.frames[next].caller);
         ++skipped) {
      next = code.frames[next].caller;
    }
    if (skipped == 1) parts.push_back(text_of(code.frames[code.frames[stack].caller]));
    if (skipped > 1) parts.push_back(fmt::format("... {} more", skipped));
    stack = next;
  }
  if (stack != 0) parts.emplace_back("...");
  return fmt::format("{}", fmt::join(parts, " < "));
}

}  // namespace kernscope::analysis
