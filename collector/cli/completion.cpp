#include "cli/completion.hpp"

#include <algorithm>

#include "analysis/explanation.hpp"
#include "cli/finding_check.hpp"

namespace kernscope::cli {
namespace {

using Words = std::vector<std::string>;

constexpr std::pair<std::string_view, std::string_view> scripts[] = {
#include "completion_scripts.inc"
};

class Answer {
 public:
  explicit Answer(std::string word) : word_(std::move(word)) {}

  void offer(const std::string& candidate, std::string description = "") {
    std::replace(description.begin(), description.end(), '\n', ' ');
    if (candidate.starts_with(word_)) lines_ += candidate + '\t' + description + '\n';
  }

  std::string with(const std::string& added_by_shell) const {
    return added_by_shell + '\n' + lines_;
  }

 private:
  std::string word_, lines_;
};

const OptionName* option_named(const Grammar& command, std::string_view name) {
  const auto found = std::ranges::find(command.options, name, &OptionName::name);
  return found != command.options.end() ? &*found : nullptr;
}

// The first `start` letters of the word are not the value's, as in --format=json.
std::string complete_value(std::string_view shown_as, const std::string& word, std::size_t start) {
  Answer answer(word);
  if (shown_as.starts_with("ID")) {
    const std::string before = word.substr(0, std::max(start, word.rfind(',') + 1));
    for (const std::string_view id : analysis::finding_ids) answer.offer(before + std::string(id));
    answer.offer(before + std::string(any_finding));
  } else if (shown_as.find('|') != std::string_view::npos) {
    for (std::size_t at = 0, end = 0; end < shown_as.size(); at = end + 1) {
      end = shown_as.find('|', at);
      answer.offer(word.substr(0, start).append(shown_as.substr(at, end - at)));
    }
  }
  for (const char* kind : {"FILE", "PATH", "INPUT", "OUT"}) {
    if (shown_as.starts_with(kind)) return answer.with("files");
  }
  return answer.with(shown_as == "FOLDER" || shown_as == "STUDY" ? "folders" : "nothing");
}

std::string complete_option(const Grammar& command, const std::string& word) {
  const std::size_t sign = word.find('=');
  if (const OptionName* option = option_named(command, word.substr(0, sign));
      option != nullptr && sign != std::string::npos) {
    return complete_value(option->shown_as, word, sign + 1);
  }
  Answer answer(word);
  for (const OptionName& option : command.options) answer.offer(option.name, option.description);
  return answer.with("nothing");
}

std::string program_at(std::size_t index) {
  return "program " + std::to_string(index + 1);
}

std::string complete_in(const Grammar& command, const Words& words, std::size_t at) {
  const bool runs_program = command.operands == "PROGRAM";
  std::string_view awaited;  // The value that the last option still takes.
  for (; at + 1 < words.size(); ++at) {
    const std::string& word = words[at];
    if (word == "=") continue;  // bash cuts --format=json into three words.
    if (word == "--") {
      return runs_program ? program_at(at + 1) + '\n'
                          : complete_value(command.operands, words.back(), 0);
    }
    if (word.starts_with('-')) {
      const OptionName* option = option_named(command, word);
      awaited = option != nullptr ? std::string_view(option->shown_as) : "";
    } else if (awaited.empty() && runs_program) {
      return program_at(at) + '\n';
    } else if (!awaited.ends_with("...") && words[at + 1] != "=") {
      awaited = "";
    }
  }
  const std::string word = words.back() == "=" ? "" : words.back();
  if (word.starts_with('-')) return complete_option(command, word);
  if (!awaited.empty()) return complete_value(awaited, word, 0);
  return runs_program ? program_at(at) + '\n' : complete_value(command.operands, word, 0);
}

}  // namespace

std::string completion_script(std::string_view shell) {
  for (const auto& [name, script] : scripts) {
    if (name == shell) return std::string(script);
  }
  return "";
}

std::string complete(const Words& words, const std::vector<Grammar>& commands) {
  if (words.empty()) return complete({""}, commands);
  if (words.size() == 1 && !words.front().starts_with('-')) {
    Answer answer(words.front());
    for (const Grammar& command : commands) {
      answer.offer(command.name, command.description.substr(0, command.description.find("\n\n")));
    }
    // All the programs on the PATH would bury the commands.
    return answer.with(words.front().empty() ? "nothing" : program_at(0));
  }
  const auto named = std::ranges::find(commands, words.front(), &Grammar::name);
  return named != commands.end() ? complete_in(*named, words, 1)
                                 : complete_in(commands.front(), words, 0);
}

}  // namespace kernscope::cli
