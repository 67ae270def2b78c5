#include "timers/text.hpp"

#include <bit>
#include <cstdarg>
#include <utility>

#include "kernscope/kernscope.h"
#include "timers/basics.hpp"

namespace kernscope::timers {
namespace {

bool steers(char32_t code) {
  const bool reorders = (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
  return code < 0x20 || (code >= 0x7f && code < 0xa0) || reorders;
}

// The length of the printable character that the text begins with, or 0.
int printable_bytes(const unsigned char* text) {
  constexpr char32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
  const int size = std::countl_one(*text);
  if (size == 0) return steers(*text) ? 0 : 1;
  if (size == 1 || size > 4) return 0;
  char32_t code = *text & 0x7f >> size;
  for (int index = 1; index < size; ++index) {
    if (std::countl_one(text[index]) != 1) return 0;
    code = code << 6 | (text[index] & 0x3f);
  }
  const bool valid = code >= least[size] && code <= 0x10ffff && (code < 0xd800 || code > 0xdfff);
  return valid && !steers(code) ? size : 0;
}

}  // namespace

Text::~Text() {
  std::free(release());
}

void Text::add(const char* format, ...) {
  if (file_ == nullptr) return;
  va_list arguments;
  va_start(arguments, format);
  std::vfprintf(file_, format, arguments);
  va_end(arguments);
}

void Text::add_name(const char* name) {
  while (name != nullptr && *name != '\0') {
    const int size = printable_bytes(reinterpret_cast<const unsigned char*>(name));
    size > 0 ? add("%.*s", size, name) : add("\\x%02x", *name & 0xff);
    name += size > 0 ? size : 1;
  }
}

void Text::add_time(double ns) {
  if (!is_measured(ns)) return add("%10s", "-");
  constexpr const char* units[] = {"ns", "us", "ms", "s "};
  int unit = 0;
  for (; unit < 3 && ns >= 999.95; ++unit) ns /= 1000;
  add(" %6.*f %s", unit == 0 ? 0 : ns < 99.995 ? 2 : 1, ns, units[unit]);
}

void Text::add_rates(double bytes_per_second, double edges_per_second) {
  if (is_measured(bytes_per_second)) add("  %.4g GB/s", bytes_per_second / 1e9);
  if (!is_measured(edges_per_second)) return;
  constexpr const char* prefixes[] = {"", "k ", "M ", "G ", "T "};
  int prefix = 0;
  for (; prefix < 4 && edges_per_second >= 1000; ++prefix) edges_per_second /= 1000;
  add("  %.4g %sedges/s", edges_per_second, prefixes[prefix]);
}

char* Text::release() {
  if (file_ != nullptr) std::fclose(std::exchange(file_, nullptr));
  return std::exchange(data_, nullptr);
}

void print_and_free(char* text) {
  if (text != nullptr) std::fputs(text, stderr);
  std::free(text);
}

}  // namespace kernscope::timers

void kernscope_free(char* text) {
  std::free(text);
}
