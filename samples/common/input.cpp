#include "common/input.hpp"

#include <zlib.h>

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <charconv>
#include <cmath>
#include <cstring>
#include <limits>
#include <stdexcept>
#include <utility>

namespace samples {
namespace {

constexpr std::size_t longest_line = 1 << 20;

bool is_blank(char letter) {
  return letter == ' ' || letter == '\t';
}

std::string_view trimmed(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

// Short, and safe to print on a terminal.
std::string shown(std::string_view field) {
  std::string text(field.substr(0, 40));
  std::ranges::replace_if(
      text, [](char letter) { return letter < ' ' || letter > '~'; }, '?');
  return "'" + text + "'";
}

template <class Number>
bool parse(std::string_view field, Number& number) {
  const auto [end, error] = std::from_chars(field.begin(), field.end(), number);
  return error == std::errc() && end == field.end();
}

}  // namespace

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) letter = static_cast<char>(std::tolower(letter & 0xFF));
  return lower;
}

bool is_comment(std::string_view line) {
  if (!line.starts_with('#')) return line.starts_with('%') || line.starts_with("//");
  // A spreadsheet's error is a broken cell, and must not hide its row.
  constexpr std::string_view errors[] = {"#N/A",  "#DIV/0!", "#REF!", "#VALUE!",
                                         "#NUM!", "#NAME?",  "#NULL!"};
  return std::ranges::none_of(errors, [&](auto error) { return line.starts_with(error); });
}

Input::Input(std::string path)
    : path_(std::move(path)),
      file_(gzopen(path_.c_str(), "rb"), gzclose),
      buffer_(longest_line + 1),
      unread_(buffer_.data()) {
  if (!file_) fail(std::strerror(errno));
}

std::size_t Input::read(void* to, std::size_t bytes) {
  const std::size_t count = gzfread(to, 1, bytes, file_.get());
  int error = Z_OK;
  gzerror(file_.get(), &error);
  if (error == Z_ERRNO) fail(std::strerror(errno));
  if (error != Z_OK) fail("the gzip data is damaged or cut short");
  return count;
}

bool Input::refill() {
  const std::size_t kept = unread_.size();
  std::memmove(buffer_.data(), unread_.data(), kept);
  unread_ = {buffer_.data(), kept + read(buffer_.data() + kept, longest_line - kept)};
  buffer_[unread_.size()] = '\0';  // For strcspn.
  return unread_.size() > kept;
}

bool Input::next_line() {
  for (;;) {
    const std::size_t length = std::strcspn(unread_.data(), "\r\n");
    const bool is_ended = length < unread_.size();
    if (!is_ended && refill()) continue;
    if (unread_.empty()) return false;

    const char ending = is_ended ? unread_[length] : '\n';
    const char before = std::exchange(last_ending_, ending);
    line_ = trimmed(unread_.substr(0, length));
    unread_.remove_prefix(length + is_ended);
    if (length == 0 && before == '\r' && ending == '\n') continue;
    if (++line_number_ == 1 && line_.starts_with("\xEF\xBB\xBF")) line_.remove_prefix(3);
    if (ending == '\0') fail("this is not UTF-8 text; a binary graph's name must end in .egr");
    if (length == longest_line) fail("the line is over 1 MB long");
    if (!line_.empty()) return true;
  }
}

const Fields& Input::split(char separator) {
  const char *at = line_.begin(), *const end = line_.end();
  const auto at_comment = [&] {
    return *at == '#' && (at == line_.begin() || is_blank(at[-1])) && is_comment({at, end});
  };
  const auto at_separator = [&] { return *at == separator || (separator == ' ' && *at == '\t'); };
  fields_.clear();
  while (at != end && !at_comment()) {
    const char* start = at;
    while (at != end && *at >= '0' && *at <= '9') ++at;  // Most fields are nothing else.
    if (at != start && (at == end || *at == separator)) {
      fields_.emplace_back(start, at);
      at += at != end;
      continue;
    }
    for (bool quoted = false; at != end && (quoted || !(at_separator() || at_comment())); ++at) {
      quoted ^= *at == '"';
    }
    std::string_view field = trimmed({start, at});
    if (at != end && at_separator()) ++at;
    if (field.empty() && separator == ' ') continue;
    if (field.size() > 1 && field.front() == '"' && field.back() == '"') {
      field = trimmed(field.substr(1, field.size() - 2));
    }
    fields_.emplace_back(field.data(), field.size());
  }
  while (!fields_.empty() && fields_.back().empty()) fields_.pop_back();
  return fields_;
}

std::uint64_t Input::whole_number(std::string_view field, const char* meaning) const {
  if (std::uint64_t number = 0; parse(field, number)) return number;
  // Data frames and NumPy write 12 as 12.0 or 1.200000e+01. But 1.000 may be a thousand, and a
  // spreadsheet's 1.23457E+11 has lost digits.
  double real = 0;
  const std::size_t digits = std::min(field.find_first_of("eE"), field.size()) - 1;
  if (parse(field, real) && real >= 0 && real == std::floor(real) && !field.ends_with(".000") &&
      real < std::pow(10.0, std::clamp<std::size_t>(digits, 6, 15))) {
    return static_cast<std::uint64_t>(real);
  }
  fail(shown(field) + " is not " + meaning + ": expected a whole number from 0 to 2^64 - 1");
}

float Input::weight(std::string_view field) const {
  if (int whole = 0; parse(field, whole)) return static_cast<float>(whole);  // Far quicker.
  double number = 0;
  if (!parse(field.substr(field.starts_with('+')), number) || std::isnan(number)) {
    fail(shown(field) + " is not a weight: expected a number such as 12 or -0.5");
  }
  constexpr double largest = std::numeric_limits<float>::max();
  return static_cast<float>(std::clamp(number, -largest, largest));
}

void Input::fail_at(std::int64_t number, const std::string& problem) const {
  const std::string line = number > 0 ? ":" + std::to_string(number) : "";
  throw std::runtime_error(path_ + line + ": " + problem);
}

}  // namespace samples
