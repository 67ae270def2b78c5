#include "report/cells.hpp"

#include <utf8.h>

#include <algorithm>
#include <clocale>
#include <cwchar>
#include <map>
#include <set>

namespace kernscope::report {
namespace {

constexpr std::string_view gap = "..";
constexpr int gap_width = gap.size();
constexpr int min_function_width = 12;

int width_of_letter(std::uint32_t letter) {
  if (letter < 0x80) return 1;
  // The text is UTF-8 whatever the user's locale is.
  static const locale_t unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  const locale_t before = uselocale(unicode);
  const int width = wcwidth(static_cast<wchar_t>(letter));
  uselocale(before);
  return width < 0 ? 2 : width;  // An unknown letter must not make its line too long.
}

std::string_view head(std::string_view text, int width) {
  for (const auto* end = text.begin(); end != text.end();) {
    const auto* const before = end;
    if ((width -= width_of_letter(utf8::unchecked::next(end))) < 0) return {text.begin(), before};
  }
  return text;
}

std::string_view tail(std::string_view text, int width) {
  for (const auto* start = text.end(); start != text.begin();) {
    const auto* const after = start;
    if ((width -= width_of_letter(utf8::unchecked::prior(start))) < 0) return {after, text.end()};
  }
  return text;
}

std::string clipped_name(std::string_view name, int width) {
  const std::size_t bracket = name.find('<');
  if (width_of(name) <= width || bracket == std::string_view::npos) return clipped(name, width);
  const std::string_view arguments = name.substr(bracket);
  const int room = std::max(width - width_of(arguments), std::min(min_function_width, width / 2));
  const std::string function = clipped_at_end(name.substr(0, bracket), room);
  return function + clipped(arguments, width - width_of(function));
}

// The start of the name, and then the part where it parts from the other.
std::string clipped_to_differ(std::string_view name, std::string_view other, int width) {
  const auto* const fork =
      std::mismatch(name.begin(), name.end(), other.begin(), other.end()).first;
  const auto* letter = fork;
  while (letter != name.end() && (*letter & 0xc0) == 0x80) --letter;
  const std::string_view start = head(name, width / 3);
  const auto* const resume = tail({name.begin(), letter}, width / 6).begin();
  if (resume <= start.end() + gap_width) return clipped_at_end(name, width);
  const int room = width - width_of(start) - gap_width;
  return std::string(start).append(gap).append(clipped_at_end({resume, name.end()}, room));
}

}  // namespace

int width_of(std::string_view text) {
  int width = 0;
  for (const auto* next = text.begin(); next != text.end();) {
    width += width_of_letter(utf8::unchecked::next(next));
  }
  return width;
}

std::string padded_left(std::string_view text, int width) {
  return std::string(std::max(0, width - width_of(text)), ' ').append(text);
}

std::string padded_right(std::string_view text, int width) {
  return std::string(text).append(std::max(0, width - width_of(text)), ' ');
}

std::string clipped(std::string_view text, int width) {
  if (width_of(text) <= width) return std::string(text);
  const int room = width - gap_width;
  const std::string_view start = head(text, room - room * 2 / 5);
  return std::string(start).append(gap).append(tail(text, room - width_of(start)));
}

std::string clipped_at_end(std::string_view text, int width) {
  if (width_of(text) <= width) return std::string(text);
  return std::string(head(text, width - gap_width)).append(gap);
}

std::vector<std::string> fitted_names(std::span<const std::string> names, int width) {
  std::vector<std::string> fitted;
  std::map<std::string, std::vector<std::size_t>> alike;
  for (std::size_t row = 0; row < names.size(); ++row) {
    alike[fitted.emplace_back(clipped_name(names[row], width))].push_back(row);
  }
  for (const auto& [text, rows] : alike) {
    if (rows.size() == 1) continue;
    for (const std::size_t row : rows) {
      if (fitted[row] == names[row]) continue;
      const std::size_t other = row == rows.front() ? rows.back() : rows.front();
      fitted[row] = clipped_to_differ(names[row], names[other], width);
    }
  }
  std::set<std::string> taken;
  std::size_t number = 1;
  for (std::size_t row = 0; row < names.size(); ++row) {
    while (!taken.insert(fitted[row]).second) {
      const std::string mark = " ~" + std::to_string(++number);
      fitted[row] = clipped_name(names[row], width - width_of(mark)) + mark;
    }
  }
  return fitted;
}

Lines wrapped(std::string_view text, int width) {
  Lines lines;
  while (!text.empty()) {
    std::size_t end = head(text, width).size();
    if (end < text.size()) {
      const std::size_t space = text.rfind(' ', end);
      if (space != std::string_view::npos && space > 0) end = space;
    }
    lines.emplace_back(text.substr(0, end));
    text.remove_prefix(std::min(text.size(), text.find_first_not_of(' ', end)));
  }
  return lines;
}

Lines wrapped_sentences(std::string text, int width) {
  constexpr char glue = '\x01';  // `printable` leaves none.
  for (std::size_t place = 1; place < text.size(); ++place) {
    if (text[place] == ' ' && text[place - 1] >= '0' && text[place - 1] <= '9') text[place] = glue;
  }
  Lines lines = wrapped(text, width);
  for (std::string& line : lines) std::replace(line.begin(), line.end(), glue, ' ');
  return lines;
}

}  // namespace kernscope::report
