#include "import/kineto/numbers.hpp"

#include <algorithm>
#include <charconv>
#include <limits>

namespace kernscope::import::kineto {
namespace {

constexpr std::int64_t largest = std::numeric_limits<std::int64_t>::max();

bool take(std::string_view& text, char letter) {
  if (!text.starts_with(letter)) return false;
  text.remove_prefix(1);
  return true;
}

std::string_view take_digits(std::string_view& text) {
  std::size_t count = 0;
  while (count < text.size() && text[count] >= '0' && text[count] <= '9') ++count;
  const std::string_view digits = text.substr(0, count);
  text.remove_prefix(count);
  return digits;
}

std::optional<std::int16_t> exponent_of(std::string_view text) {
  std::int16_t exponent = 0;
  if (text.empty()) return exponent;
  if (!take(text, 'e') && !take(text, 'E')) return std::nullopt;
  take(text, '+');
  const auto [end, error] = std::from_chars(text.begin(), text.end(), exponent);
  if (error != std::errc() || end != text.end()) return std::nullopt;
  return exponent;
}

}  // namespace

std::optional<std::int64_t> scaled_decimal(std::string_view text, int decimals) {
  const std::int64_t sign = take(text, '-') ? -1 : 1;
  const std::string_view whole = take_digits(text);
  const std::string_view fraction = take(text, '.') ? take_digits(text) : "";
  const std::optional<std::int16_t> exponent = exponent_of(text);
  if (whole.empty() || !exponent) return std::nullopt;

  const std::int64_t written = std::ssize(whole) + std::ssize(fraction);
  // Twenty more zeros take any number but 0 out of range.
  std::int64_t wanted = std::min(std::ssize(whole) + *exponent + decimals, written + 20);
  if (wanted < 0) return 0;
  std::int64_t number = 0;
  for (const std::string_view digits : {whole, fraction}) {
    for (const char digit : digits) {
      if (wanted-- == 0) return sign * (number + (digit >= '5' ? 1 : 0));
      if (number >= largest / 10) return sign * largest;
      number = number * 10 + (digit - '0');
    }
  }
  for (; wanted > 0; --wanted) {
    if (number >= largest / 10) return sign * largest;
    number *= 10;
  }
  return sign * number;
}

}  // namespace kernscope::import::kineto
