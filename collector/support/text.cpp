#include "support/text.hpp"

#include <fmt/core.h>
#include <utf8.h>

#include <iterator>
#include <stdexcept>

// From libiberty, which conda-forge ships without its header.
extern "C" int cplus_demangle_v3_callback(const char* symbol, int options,
                                          void (*append)(const char*, std::size_t, void*),
                                          void* text);

namespace kernscope {
namespace {

constexpr int demangle_parameters = 1, demangle_any_length = 1 << 18;

// A symbol can refer to its own parts, and so double its name with every few letters.
constexpr std::size_t max_demangling_growth = 500;

struct Demangling {
  std::string text;
  std::size_t max_bytes = 0;

  // The demangler has no other way to be stopped, and holds nothing but stack.
  static void append(const char* piece, std::size_t size, void* opaque) {
    Demangling& name = *static_cast<Demangling*>(opaque);
    if (name.text.append(piece, size).size() > name.max_bytes) throw std::length_error("name");
  }
};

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

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) {
    if (letter >= 'A' && letter <= 'Z') letter += 'a' - 'A';
  }
  return lower;
}

std::string demangled(const std::string& symbol, Parameters parameters) {
  // libstdc++ has the same demangler, but stops at 1,024 characters, which CUTLASS and Thrust
  // exceed. It takes 64 bytes of stack for each, so there still has to be a limit.
  constexpr std::size_t max_symbol_bytes = 16 * 1024;
  if (symbol.size() > max_symbol_bytes) return symbol;
  Demangling name{.max_bytes = max_demangling_growth * symbol.size()};
  const int options =
      demangle_any_length | (parameters == Parameters::kept ? demangle_parameters : 0);
  try {
    if (cplus_demangle_v3_callback(symbol.c_str(), options, Demangling::append, &name) == 0) {
      return symbol;
    }
  } catch (const std::length_error&) {
    return symbol;
  }
  return name.text;
}

}  // namespace kernscope
