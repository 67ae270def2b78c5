#include <algorithm>
#include <utility>

#include "support/error.hpp"
#include "sweep/study.hpp"

namespace kernscope::sweep {
namespace {

constexpr std::string_view placeholder = "{input}";
constexpr std::string_view shell_recipe = R"(sh -c '... "$1"' sh {input})";

bool is_one_of(char letter, std::string_view letters) {
  return letters.find(letter) != std::string_view::npos;
}

// The name of a file would be run as code there.
void refuse_input_in_script(const Words& words) {
  constexpr std::string_view shells[] = {"sh", "bash", "dash", "zsh", "ksh", "csh", "tcsh", "fish"};
  const auto shell = std::ranges::find_if(words, [&](const std::string& word) {
    return std::ranges::count(shells, word.substr(word.rfind('/') + 1)) > 0;
  });
  const auto option = std::find_if(shell, words.end(), [](const std::string& word) {
    return word.starts_with('-') && !word.starts_with("--") && is_one_of('c', word);
  });
  const auto script =
      std::find_if(option, words.end(), [](const auto& word) { return !word.starts_with('-'); });
  if (script != words.end() && script->find(placeholder) != std::string::npos) {
    fail("a shell would run the input's name as code; write {}", shell_recipe);
  }
}

}  // namespace

Words shell_words(std::string_view text) {
  Words words;
  bool in_word = false;
  char quote = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    if (quote == 0 && is_one_of(letter, " \t\r\n")) {
      in_word = false;
      continue;
    }
    if (letter == '\\' && quote == 0 && text.substr(at + 1).starts_with('\n')) {
      ++at;
      continue;
    }
    if (!std::exchange(in_word, true)) words.emplace_back();
    if (quote != 0 ? letter == quote : is_one_of(letter, "'\"")) {
      quote = quote != 0 ? '\0' : letter;
    } else if (letter == '\\' && quote != '\'' && at + 1 < text.size() &&
               (quote == 0 || is_one_of(text[at + 1], "\"\\$`"))) {
      words.back() += text[++at];
    } else if (quote == 0 && is_one_of(letter, "|&;<>")) {
      fail("no shell runs the command, so quote the {}, or write {}", letter, shell_recipe);
    } else {
      words.back() += letter;
    }
  }
  if (quote != 0) fail("a {} is not closed", quote);
  return words;
}

Variant parse_variant(const std::string& text) {
  const std::size_t equals = text.find('=');
  if (equals == 0 || equals == std::string::npos || text.find(placeholder) < equals) {
    fail("it takes NAME=COMMAND, as in safe='./cc {}'", placeholder);
  }
  Variant variant{text.substr(0, equals), shell_words(std::string_view(text).substr(equals + 1))};
  const auto has_input = [](const auto& word) { return word.find(placeholder) != word.npos; };
  if (std::ranges::none_of(variant.words, has_input)) {
    fail("the command of {} lacks {}; put all of it in quotes", variant.name, placeholder);
  }
  refuse_input_in_script(variant.words);
  return variant;
}

Words command_for(const Variant& variant, const std::string& input) {
  Words words = variant.words;
  for (std::string& word : words) {
    for (std::size_t at = 0; (at = word.find(placeholder, at)) != std::string::npos;
         at += input.size()) {
      word.replace(at, placeholder.size(), input);
    }
  }
  return words;
}

}  // namespace kernscope::sweep
