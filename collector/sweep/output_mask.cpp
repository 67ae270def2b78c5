#include "sweep/output_mask.hpp"

#include <algorithm>
#include <cctype>

#include "support/secrets.hpp"
#include "support/text.hpp"

namespace kernscope::sweep {
namespace {

constexpr std::size_t npos = std::string::npos;

// No output holds a secret by chance if it is as long as the first of these, or as the second and
// mixes letters with digits.
constexpr std::size_t long_word = 20, long_mixture = 8;

// Whatever their names, shorter ones are common in results: `true`, `1000`; `f1`, `10k`.
constexpr std::size_t shortest_word = 6, shortest_mixture = 4;

bool is_digit(char letter) {
  return std::isdigit(static_cast<unsigned char>(letter)) != 0;
}

bool is_letter(char letter) {
  return std::isalpha(static_cast<unsigned char>(letter)) != 0;
}

bool is_mixture(std::string_view value) {
  return std::ranges::any_of(value, is_digit) && std::ranges::any_of(value, is_letter) &&
         !number_in<double>(value);
}

bool is_ordinary(std::string_view name, std::string_view value) {
  if (is_mixture(value)) return value.size() < shortest_mixture;
  return value.size() < (name.empty() || surely_names_secret(name) ? shortest_word : long_word);
}

std::string_view without_last(std::string_view letters, std::string_view text) {
  return text.substr(0, text.find_last_not_of(letters) + 1);
}

// Whether a word or a decimal number ends, or a colour's escape does, just before this place.
bool is_boundary(std::string_view line, std::size_t at) {
  if (at == 0 || at == line.size()) return true;
  const char before = line[at - 1], after = line[at];
  if (before == '.' && is_digit(after)) return at < 2 || !is_digit(line[at - 2]);
  if (after == '.' && is_digit(before)) return at + 1 == line.size() || !is_digit(line[at + 1]);
  const auto is_in_word = [](char letter) { return is_letter(letter) || is_digit(letter); };
  return !is_in_word(before) || !is_in_word(after) ||
         (before == 'm' && without_last("0123456789;:", line.substr(0, at - 1)).ends_with("\033["));
}

bool follows(std::string_view name, std::string_view line, std::size_t at) {
  const std::string_view before = without_last(" \t=:,\"'", line.substr(0, at));
  return before.ends_with(name) && is_boundary(line, before.size() - name.size());
}

// Each is a start and an end. They may overlap, as a login and its password do.
std::string with_masks_at(std::vector<std::pair<std::size_t, std::size_t>> places,
                          std::string_view text) {
  std::ranges::sort(places);
  std::string shown;
  std::size_t done = 0;
  for (const auto& [start, end] : places) {
    if (start >= done) shown.append(text.substr(done, start - done)).append("***");
    done = std::max(done, end);
  }
  return shown.append(text.substr(done));
}

}  // namespace

// Output is masked line by line, and the password of a login may be printed without its user.
OutputMask::OutputMask(const std::vector<std::string>& command, const char* const* environment) {
  for (auto [name, rest] : secrets_in(command, environment)) {
    while (!rest.empty()) {
      const std::string_view line = rest.substr(0, rest.find_first_of("\r\n"));
      add(name, line);
      if (const std::size_t colon = line.find(':'); colon != npos)
        add(name, line.substr(colon + 1));
      rest.remove_prefix(std::min(line.size() + 1, rest.size()));
    }
  }
}

void OutputMask::add(std::string_view name, std::string_view value) {
  const bool needs_name = is_ordinary(name, value);
  if (value.empty() || (needs_name && name.empty())) return;
  secrets_.push_back({std::string(value), std::string(needs_name ? name : ""),
                      value.size() >= (is_mixture(value) ? long_mixture : long_word)});
}

std::string OutputMask::operator()(std::string_view line) const {
  std::vector<std::pair<std::size_t, std::size_t>> places;
  for (const auto& [value, only_after, is_unmistakable] : secrets_) {
    for (std::size_t at = line.find(value); at != npos; at = line.find(value, at + 1)) {
      const std::size_t end = at + value.size();
      if (!is_unmistakable && !(is_boundary(line, at) && is_boundary(line, end))) continue;
      if (only_after.empty() || follows(only_after, line, at)) places.emplace_back(at, end);
    }
  }
  for (const auto& [name, value] : sure_secrets_in(line)) {
    const std::size_t at = value.data() - line.data();
    places.emplace_back(at, at + value.size());
  }
  return with_masks_at(std::move(places), line);
}

}  // namespace kernscope::sweep
