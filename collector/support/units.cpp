#include "support/units.hpp"

#include <fmt/core.h>

#include <cmath>
#include <span>

namespace kernscope {
namespace {

constexpr std::string_view time_units[] = {"ns", "us", "ms", "s"};
constexpr std::string_view size_units[] = {"B", "kB", "MB", "GB", "TB", "PB"};

std::int64_t power_of_ten(int exponent) {
  std::int64_t power = 1;
  while (exponent-- > 0) power *= 10;
  return power;
}

// Each unit is 1,000 of the one before. The first has no fractions.
std::string scaled(double value, std::span<const std::string_view> units, int digits) {
  const auto limit = static_cast<double>(power_of_ten(digits));
  const auto rounds_below = [&](double bound) { return value / bound * limit < limit - 0.5; };
  std::size_t unit = 0;
  for (; unit + 1 < units.size() && !rounds_below(1000); ++unit) value /= 1000;
  const int whole_digits = rounds_below(10) ? 1 : (rounds_below(100) ? 2 : 3);
  return fmt::format("{:.{}f} {}", value, unit == 0 ? 0 : digits - whole_digits, units[unit]);
}

}  // namespace

std::string duration_text(std::int64_t ns, int digits) {
  return scaled(static_cast<double>(ns), time_units, digits);
}

std::string size_text(std::int64_t bytes) {
  return bytes <= 0 ? "-" : scaled(static_cast<double>(bytes), size_units, 3);
}

std::optional<double> bandwidth(std::int64_t bytes, std::int64_t ns) {
  if (bytes <= 0 || ns <= 0) return std::nullopt;
  return static_cast<double>(bytes) * 1e9 / static_cast<double>(ns);
}

std::string bandwidth_text(std::int64_t bytes, std::int64_t ns) {
  const std::optional<double> rate = bandwidth(bytes, ns);
  return rate ? scaled(*rate, size_units, 3) + "/s" : "-";
}

std::string count_text(std::int64_t count) {
  std::string text = std::to_string(count);
  const std::ptrdiff_t first_digit = count < 0 ? 1 : 0;
  for (auto place = std::ssize(text) - 3; place > first_digit; place -= 3)
    text.insert(place, 1, ',');
  return text;
}

std::string count_of(std::int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count_text(count), noun, count == 1 ? "" : "s");
}

std::string share_text(std::int64_t part, std::int64_t whole) {
  if (whole == 0) return "-";
  const double percent = std::round(100 * static_cast<double>(part) / static_cast<double>(whole));
  if (percent == 0 && part != 0) return "<1%";
  if (percent == 100 && part != whole) return ">99%";
  return fmt::format("{:.0f}%", percent);
}

std::string fixed_point(std::int64_t ns, int decimals) {
  std::string text = std::to_string(ns);
  const std::ptrdiff_t first_digit = ns < 0 ? 1 : 0;
  const std::ptrdiff_t missing = decimals + 1 - (std::ssize(text) - first_digit);
  if (missing > 0) text.insert(first_digit, missing, '0');
  text.insert(text.end() - decimals, '.');
  return text;
}

}  // namespace kernscope
