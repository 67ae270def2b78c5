#include "support/command_line.hpp"

#include <algorithm>
#include <cctype>
#include <initializer_list>
#include <string_view>

#include "support/secrets.hpp"
#include "support/text.hpp"

namespace kernscope {
namespace {

constexpr std::size_t npos = std::string::npos;

bool is_alphanumeric(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0;
}

bool any_of(std::initializer_list<std::string_view> words, auto test) {
  return std::any_of(words.begin(), words.end(), test);
}

bool needs_no_quotes(char letter) {
  return is_alphanumeric(letter) || std::string_view("_-+=/.,:@%").find(letter) != npos;
}

std::string_view base_name(std::string_view path) {
  return path.substr(path.rfind('/') + 1);
}

}  // namespace

std::string shell_quoted(std::string_view word) {
  if (!word.empty() && std::ranges::all_of(word, needs_no_quotes)) return std::string(word);
  std::string result = "'";
  for (const char letter : word) result += letter == '\'' ? "'\\''" : std::string(1, letter);
  return result + "'";
}

std::vector<std::string_view> shell_words(std::string_view line) {
  std::vector<std::string_view> words;
  bool is_quoted = false;
  std::size_t start = 0;
  for (std::size_t place = 0; place < line.size(); ++place) {
    const char letter = line[place];
    if (letter == '\'') {
      is_quoted = !is_quoted;
    } else if (is_quoted || needs_no_quotes(letter)) {
      continue;
    } else if (line.substr(place).starts_with("\\'")) {
      ++place;
    } else if (letter == ' ' && place > start) {
      words.push_back(line.substr(start, place - start));
      start = place + 1;
    } else {
      return {};
    }
  }
  if (is_quoted || start == line.size()) return {};
  words.push_back(line.substr(start));
  return words;
}

std::string shareable_command_line(const std::vector<std::string>& command) {
  std::string line;
  for (const std::string& argument : without_secrets(command)) {
    line += (line.empty() ? "" : " ") + shell_quoted(argument);
  }
  return valid_utf8(line);
}

std::string short_name_of(const std::vector<std::string>& command) {
  const std::vector<std::string> words = without_secrets(command);
  std::string_view name = words.empty() ? "" : base_name(words.front());
  const bool runs_script =
      any_of({"python", "julia", "java", "bash", "torchrun", "mpirun", "srun"},
             [&](std::string_view runner) { return name.starts_with(runner); });
  for (std::size_t index = runs_script || name == "sh" ? 1 : 0; index < words.size(); ++index) {
    const std::string_view word = base_name(words[index]);
    if (any_of({".py", ".jl", ".jar", ".sh"}, [&](auto end) { return word.ends_with(end); })) {
      name = word.substr(0, word.rfind('.'));
      break;
    }
    if (index == 0) break;
    if (words[index - 1] == "-m") {
      name = word;
      break;
    }
  }
  std::string safe;
  for (const char letter : name.substr(0, 100)) {
    const bool harmless = is_alphanumeric(letter) || static_cast<unsigned char>(letter) >= 0x80 ||
                          (!safe.empty() && (letter == '.' || letter == '-'));
    safe += harmless ? letter : '_';
  }
  return safe.empty() ? "recording" : safe;
}

}  // namespace kernscope
