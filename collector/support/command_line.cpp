#include "support/command_line.hpp"

#include <algorithm>
#include <cctype>
#include <initializer_list>
#include <string_view>
#include <utility>

#include "support/text.hpp"

namespace kernscope {
namespace {

constexpr std::string_view mask = "***";
constexpr std::size_t npos = std::string::npos;

bool is_alphanumeric(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0;
}

bool any_of(std::initializer_list<std::string_view> words, auto test) {
  return std::any_of(words.begin(), words.end(), test);
}

// Judged by its end, so that --hf-token is a secret and --tokenizer and --max-tokens are not.
bool names_secret(std::string_view name) {
  std::string lower;
  for (const char letter : name) {
    if (is_alphanumeric(letter)) lower += static_cast<char>(std::tolower(letter));
  }
  return any_of({"token", "secret", "password", "passwd", "passphrase", "key", "credentials",
                 "auth", "authorization", "bearer"},
                [&](std::string_view word) { return lower.ends_with(word); });
}

bool looks_like_token(std::string_view word) {
  return word.size() >= 20 &&
         any_of({"hf_", "sk-", "ghp_", "gho_", "github_pat_", "glpat-", "xoxb-", "xoxp-", "AKIA",
                 "eyJ"},
                [&](std::string_view prefix) { return word.starts_with(prefix); }) &&
         std::any_of(word.begin() + 1, word.end(), [](char c) { return c >= 'A' && c <= 'Z'; });
}

// Masks word by word, since an argument may be a whole script, as after `bash -c`.
class Masker {
 public:
  std::string argument(std::string_view text) {
    if (std::exchange(secret_follows_, false) && !text.starts_with('-')) return std::string(mask);
    if (const std::size_t equals = text.find('=');
        equals != npos && text.starts_with('-') && names_secret(text.substr(0, equals))) {
      return std::string(text.substr(0, equals + 1)).append(mask);
    }
    std::string shown;
    for (std::size_t start = 0; start < text.size();) {
      const std::size_t end = std::min(text.find_first_of(" \t\n\"'(),;&?{}", start), text.size());
      if (end > start) shown += word(text.substr(start, end - start));
      if (end < text.size()) shown += text[end];
      start = end + 1;
    }
    return shown;
  }

 private:
  std::string word(std::string_view text) {
    const bool after_secret_name = std::exchange(last_named_secret_, names_secret(text));
    if (text == "=" || text == ":") {
      secret_follows_ = after_secret_name;
      return std::string(text);
    }
    if (std::exchange(secret_follows_, false) && !text.starts_with('-') && text != "Bearer") {
      return std::string(mask);
    }
    const std::size_t scheme = text.find("://"), at = text.rfind('@');
    if (scheme != npos && at != npos && at > scheme) {
      return std::string(text.substr(0, scheme + 3)).append(mask).append(text.substr(at));
    }
    for (std::size_t equals = text.find('='); equals != npos && equals + 1 < text.size();
         equals = text.find('=', equals + 1)) {
      if (names_secret(text.substr(0, equals)) || looks_like_token(text.substr(equals + 1))) {
        return std::string(text.substr(0, equals + 1)).append(mask);
      }
    }
    const bool is_name =
        text.starts_with('-') || text.ends_with('=') || text.ends_with(':') || text == "Bearer";
    secret_follows_ = is_name && last_named_secret_;
    return std::string(looks_like_token(text) ? mask : text);
  }

  bool secret_follows_ = false, last_named_secret_ = false;
};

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
  Masker masker;
  std::string line;
  for (const std::string& argument : command) {
    line += (line.empty() ? "" : " ") + shell_quoted(masker.argument(argument));
  }
  return valid_utf8(line);
}

std::string short_name_of(const std::vector<std::string>& command) {
  std::string_view name = command.empty() ? "" : base_name(command.front());
  const bool runs_script =
      any_of({"python", "julia", "java", "bash", "torchrun", "mpirun", "srun"},
             [&](std::string_view runner) { return name.starts_with(runner); });
  for (std::size_t index = runs_script || name == "sh" ? 1 : 0; index < command.size(); ++index) {
    const std::string_view word = base_name(command[index]);
    if (any_of({".py", ".jl", ".jar", ".sh"}, [&](auto end) { return word.ends_with(end); })) {
      name = word.substr(0, word.rfind('.'));
      break;
    }
    if (index == 0) break;
    if (command[index - 1] == "-m") {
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
