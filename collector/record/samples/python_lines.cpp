#include "record/samples/python_lines.hpp"

#include <algorithm>

namespace kernscope::record {
namespace {

// Pairs of a length in bytes and a change of line. In 3.9 the change follows those bytes, and in
// 3.10 it applies to them.
std::int64_t by_pairs(bool applies_to_them, std::string_view table, std::int64_t offset) {
  constexpr int no_line = -128;
  std::int64_t lines = 0;
  for (; table.size() >= 2; table.remove_prefix(2)) {
    const int change = static_cast<signed char>(table[1]);  // NOLINT: it is a number.
    offset -= static_cast<unsigned char>(table[0]);
    if (applies_to_them ? change != no_line : offset >= 0) lines += change;
    if (offset < 0) break;
  }
  return lines;
}

// Six bits a byte, the lowest first. The lowest of all is the sign.
std::int64_t signed_number(std::string_view bytes) {
  std::int64_t value = 0;
  for (std::size_t index = 0; index < std::min<std::size_t>(bytes.size(), 6); ++index) {
    value |= std::int64_t{bytes[index] & 63} << (6 * index);
    if ((bytes[index] & 64) == 0) break;
  }
  return (value & 1) != 0 ? -(value >> 1) : value >> 1;
}

// An entry starts with the only byte that has its top bit set, which holds its form and length.
std::int64_t by_locations(std::string_view table, std::int64_t offset) {
  constexpr int same_line = 10, no_columns = 13, long_form = 14;
  std::int64_t lines = 0;
  for (; !table.empty() && offset >= 0; table.remove_prefix(1)) {
    const int head = static_cast<unsigned char>(table.front()), form = head >> 3 & 15;
    if (head < 128) continue;
    if (form == no_columns || form == long_form) lines += signed_number(table.substr(1));
    if (form > same_line && form < no_columns) lines += form - same_line;
    offset -= std::int64_t{2} * ((head & 7) + 1);
  }
  return lines;
}

}  // namespace

int python_line(int minor_version, std::string_view table, int first_line, std::int64_t offset) {
  if (offset < 0) return first_line;
  const std::int64_t lines = minor_version >= 11 ? by_locations(table, offset)
                                                 : by_pairs(minor_version == 10, table, offset);
  return static_cast<int>(std::clamp<std::int64_t>(first_line + lines, 0, INT32_MAX));
}

}  // namespace kernscope::record
