#include "support/text.hpp"

#include <fmt/core.h>
#include <utf8.h>

#include <iterator>

// From libiberty, which conda-forge ships without its header.
extern "C" int cplus_demangle_v3_callback(const char* symbol, int options,
                                          void (*append)(const char*, std::size_t, void*),
                                          void* text);

namespace kernscope {
namespace {

constexpr int demangle_parameters = 1, demangle_any_length = 1 << 18;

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

std::string demangled(const std::string& symbol, Parameters parameters) {
  // libstdc++ has the same demangler, but stops at 1,024 characters, which CUTLASS and Thrust
  // exceed. It takes 64 bytes of stack for each, so there still has to be a limit.
  constexpr std::size_t max_symbol_bytes = 16 * 1024;
  std::string name;
  const auto append = [](const char* piece, std::size_t size, void* text) {
    static_cast<std::string*>(text)->append(piece, size);
  };
  const int options =
      demangle_any_length | (parameters == Parameters::kept ? demangle_parameters : 0);
  const bool done = symbol.size() <= max_symbol_bytes &&
                    cplus_demangle_v3_callback(symbol.c_str(), options, append, &name) != 0;
  return done ? name : symbol;
}

}  // namespace kernscope
