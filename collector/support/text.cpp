#include "support/text.hpp"

#include <cxxabi.h>
#include <fmt/core.h>
#include <utf8.h>

#include <cstdlib>
#include <iterator>
#include <memory>

namespace kernscope {
namespace {

bool is_control(char32_t letter) {
  return letter < 0x20 || (letter >= 0x7f && letter < 0xa0);
}

bool rearranges_line(char32_t letter) {
  return (letter >= 0x2028 && letter <= 0x202e) || (letter >= 0x2066 && letter <= 0x2069);
}

}  // namespace

std::string valid_utf8(std::string_view text) {
  if (utf8::is_valid(text.begin(), text.end())) return std::string(text);
  // utfcpp throws on a sequence that the end of the text cuts short, so the text must go on.
  const std::string padded = std::string(text) + ' ';
  std::string repaired;
  utf8::replace_invalid(padded.begin(), padded.end(), std::back_inserter(repaired));
  repaired.pop_back();
  return repaired;
}

std::string printable(std::string_view text) {
  const std::string valid = valid_utf8(text);
  std::string shown;
  for (auto next = valid.begin(); next != valid.end();) {
    const auto first = next;
    const std::uint32_t letter = utf8::unchecked::next(next);
    if (is_control(letter)) {
      shown += fmt::format("\\x{:02x}", letter);
    } else if (rearranges_line(letter)) {
      shown += fmt::format("\\u{:04x}", letter);
    } else {
      shown.append(first, next);
    }
  }
  return shown;
}

std::string demangled(const std::string& symbol) {
  // Without this check a kernel called `f` would be read as the type `float`.
  if (!symbol.starts_with("_Z")) return symbol;
  const std::unique_ptr<char, void (*)(void*)> name(
      abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr), std::free);
  return name ? name.get() : symbol;
}

}  // namespace kernscope
