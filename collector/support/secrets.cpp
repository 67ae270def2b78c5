#include "support/secrets.hpp"

#include <algorithm>
#include <cctype>
#include <functional>
#include <initializer_list>

#include "support/text.hpp"

namespace kernscope {
namespace {

constexpr std::string_view mask = "***";
constexpr std::string_view blanks = " \t\n", quotes = "\"'";
constexpr std::size_t npos = std::string::npos;

using Hidden = std::vector<NamedValue>;

bool is_alphanumeric(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0;
}

bool is_in_name(char letter) {
  return is_alphanumeric(letter) || letter == '_' || letter == '-' || letter == '.';
}

bool any_of(std::initializer_list<std::string_view> words, auto test) {
  return std::any_of(words.begin(), words.end(), test);
}

std::string_view leading_name(std::string_view text) {
  return text.substr(0, std::ranges::find_if_not(text, is_in_name) - text.begin());
}

// A number may follow a name, as in HF_TOKEN_2.
std::string stem_of(std::string_view name) {
  return lower_case(name.substr(0, name.find_last_not_of("0123456789_-.") + 1));
}

// Judged by its end, so that --hf-token is a secret and --tokenizer and --max-tokens are not.
bool names_secret(std::string_view name) {
  std::string lower = stem_of(name);
  const std::string last_word = lower.substr(lower.find_last_of("_-.") + 1);
  std::erase_if(lower, std::not_fn(is_alphanumeric));
  const bool is_over_data = any_of(
      {"forward", "backward", "fwd", "bwd", "single", "multi", "one", "two", "first", "second"},
      [&](std::string_view word) { return lower.ends_with(std::string(word) + "pass"); });
  return (last_word == "pass" && !is_over_data) || lower == "sig" ||
         any_of({"token", "secret", "secrets", "password", "passwords", "passwd", "pwd",
                 "passphrase", "key", "apikeys", "accesskeys", "credential", "credentials", "auth",
                 "authorization", "bearer", "cookie", "cookies", "signature"},
                [&](std::string_view word) { return lower.ends_with(word); });
}

// Of the escape that sets a colour, if the text starts with one.
std::size_t colour_length(std::string_view text) {
  if (text.starts_with("\033(B")) return 3;
  if (!text.starts_with("\033[")) return 0;
  return std::min(text.find_first_not_of("0123456789;:", 2), text.size() - 1) + 1;
}

// Issuers mark their tokens with a prefix. What follows is random, and so unlike `hf_model_cache`.
bool looks_like_token(std::string_view word) {
  const auto count = [&](int (*test)(int)) {
    return std::ranges::count_if(word.substr(3), [&](unsigned char c) { return test(c) != 0; });
  };
  return word.size() >= 20 &&
         any_of({"hf_",         "sk-",    "ghp_",  "gho_",  "ghs_",      "ghu_", "ghr_",
                 "github_pat_", "glpat-", "xoxb-", "xoxp-", "AKIA",      "ASIA", "AIza",
                 "ya29.",       "nvapi-", "pypi-", "npm_",  "wandb_v1_", "dapi", "eyJ"},
                [&](std::string_view prefix) { return word.starts_with(prefix); }) &&
         (count(isupper) > 0 || count(isdigit) >= 10);
}

bool takes_login(std::string_view option) {
  return option == "-u" || option == "-U" || option == "--user" || option == "--proxy-user";
}

class Masker {
 public:
  enum class Names { all, sure };

  /// What it masks is added to `hidden`.
  Masker(std::string_view text, Hidden& hidden) : rest_(text), hidden_(hidden) {}

  std::string run(Names names = Names::all) {
    while (!rest_.empty()) {
      const std::string_view name = leading_name(rest_);
      if (rest_.starts_with("://")) {
        pass(3);
        hide_login();
      } else if (looks_like_token(name)) {
        hide(name.size());
      } else {
        pass(std::max<std::size_t>({name.size(), colour_length(rest_), 1}));
        if (name.size() < 2) continue;
        if (names == Names::all ? names_secret(name) : surely_names_secret(name))
          hide_value_of(name);
        if (takes_login(name) || (name.starts_with("-u") && is_at(":"))) hide_password();
      }
    }
    return std::move(shown_);
  }

 private:
  void pass(std::size_t count) {
    shown_ += rest_.substr(0, count);
    rest_.remove_prefix(std::min(count, rest_.size()));
  }

  void hide(std::size_t count, std::string_view name = {}) {
    if (count == 0 || rest_.empty()) return;
    shown_ += mask;
    hidden_.push_back({name, rest_.substr(0, count)});
    rest_.remove_prefix(std::min(count, rest_.size()));
  }

  void pass_any(std::string_view letters) {
    while (is_at(letters) || colour_length(rest_) > 0) {
      pass(std::max<std::size_t>(colour_length(rest_), 1));
    }
  }

  bool is_at(std::string_view letters) const {
    return !rest_.empty() && letters.find(rest_.front()) != npos;
  }

  // The user and password of a URL.
  void hide_login() {
    const std::size_t at = rest_.substr(0, rest_.find_first_of(" \t\n\"'/")).rfind('@');
    if (at != npos) return hide(at);
    // A password may hold a slash too.
    const std::string_view url = rest_.substr(0, rest_.find_first_of(" \t\n\"'", 0)).substr(0, 256);
    if (url.find('@') != npos && url.find(':') < url.find('/')) hide(url.find('@'));
  }

  // What follows the option in -u USER:PASSWORD, --user=USER:PASSWORD or -uUSER:PASSWORD.
  void hide_password() {
    pass_any("= \t\\");
    const std::string_view ends = is_at(quotes) ? rest_.substr(0, 1) : " \t\n\"'";
    pass_any(quotes);
    const std::size_t end = std::min(rest_.find_first_of(ends), rest_.size());
    const std::size_t colon = rest_.substr(0, end).find(':');
    if (colon == npos || rest_.substr(colon).starts_with("://")) return;
    pass(colon + 1);
    hide(end - colon - 1);
  }

  // As in NAME=V, --name V, "name": "V", name = 'V', ["name"]="V" and Name: Bearer V.
  void hide_value_of(std::string_view name) {
    pass_any("\\\"']");
    pass_any(blanks);
    // The value of these headers holds blanks and semicolons.
    const std::string lower = lower_case(name);
    const bool is_header =
        is_at(":") && (lower.ends_with("authorization") || lower.ends_with("cookie"));
    if (is_at("=:") && !rest_.starts_with("://") && !rest_.starts_with("::")) {
      pass(1);
      pass_any(blanks);
    } else if (name.starts_with('-') && is_at(",")) {
      pass_any(", ");  // A list of arguments.
    } else if (name != "Bearer" && (!name.starts_with('-') || rest_.starts_with("--"))) {
      return;
    }
    for (const std::string_view scheme : {"bearer ", "basic ", "token "}) {
      if (lower_case(rest_.substr(0, scheme.size())) == scheme) pass(scheme.size());
    }
    pass_any("\\");
    if (is_at(quotes)) return hide_quoted(name);
    hide(rest_.find_first_of(is_header ? "\r\n\033\"'" : " \t\r\n\033\"';"), name);
  }

  void hide_quoted(std::string_view name) {
    const bool is_escaped = shown_.ends_with('\\');  // And so is the closing quote.
    const char quote = rest_.front();
    pass(1);
    std::size_t end = 0;
    while (end < rest_.size() && rest_[end] != quote && !is_last_line_feed(end)) {
      end += !is_escaped && rest_[end] == '\\' ? 2 : 1;
    }
    hide(end, name);
  }

  bool is_last_line_feed(std::size_t at) const { return rest_.substr(at) == "\n"; }

  std::string_view rest_;
  std::string shown_;
  Hidden& hidden_;
};

// An argument is one value, whatever blanks and quotes it holds.
std::string masked_argument(std::string_view before, std::string_view text, Hidden& hidden) {
  const auto hide_from = [&](std::size_t start, std::string_view name) {
    hidden.push_back({name, text.substr(start)});
    return std::string(text.substr(0, start)).append(mask);
  };
  const bool follows_name = before.starts_with('-') && leading_name(before) == before;
  // Configuration systems also take pairs of words, such as MODEL.TOKEN VALUE.
  const bool follows_key =
      leading_name(before) == before &&
      std::ranges::none_of(before, [](unsigned char c) { return std::islower(c) != 0; });
  if ((follows_name || follows_key) && names_secret(before) && !text.starts_with("--"))
    return hide_from(0, before);
  const std::size_t colon = text.find(':');
  if (takes_login(before) && colon != npos) return hide_from(colon + 1, "");
  const std::string_view name = leading_name(text);
  const bool is_script = follows_name && !before.starts_with("--") && before.ends_with('c');
  if (!is_script && text.substr(name.size()).starts_with('=') && names_secret(name)) {
    return hide_from(name.size() + 1, name);
  }
  return Masker(text, hidden).run();
}

std::vector<std::string> masked_command(const std::vector<std::string>& command, Hidden& hidden) {
  std::vector<std::string> masked;
  masked.reserve(command.size());
  std::string_view before;
  for (const std::string& argument : command) {
    masked.push_back(masked_argument(before, argument, hidden));
    before = argument;
  }
  return masked;
}

}  // namespace

std::string without_secrets(std::string_view text) {
  Hidden hidden;
  return Masker(text, hidden).run();
}

std::vector<std::string> without_secrets(const std::vector<std::string>& command) {
  Hidden hidden;
  return masked_command(command, hidden);
}

std::vector<NamedValue> secrets_in(const std::vector<std::string>& command,
                                   const char* const* environment) {
  Hidden hidden;
  for (; *environment != nullptr; ++environment) {
    const std::string_view variable = *environment, name = leading_name(variable);
    if (name != "PWD" && name != "OLDPWD") masked_argument("", variable, hidden);
  }
  masked_command(command, hidden);
  return hidden;
}

bool surely_names_secret(std::string_view name) {
  std::string lower = stem_of(name);
  std::erase_if(lower, std::not_fn(is_alphanumeric));
  return any_of(
      {"password",      "passwd",     "passphrase", "secret",      "credential", "credentials",
       "authorization", "bearer",     "cookie",     "apikey",      "apikeys",    "accesskey",
       "secretkey",     "privatekey", "apitoken",   "accesstoken", "authtoken",  "refreshtoken",
       "sessiontoken",  "hftoken",    "hubtoken",   "dbpass"},
      [&](std::string_view word) { return lower.ends_with(word); });
}

std::vector<NamedValue> sure_secrets_in(std::string_view text) {
  Hidden hidden;
  Masker(text, hidden).run(Masker::Names::sure);
  return hidden;
}

}  // namespace kernscope
