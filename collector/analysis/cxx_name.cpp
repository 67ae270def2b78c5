#include "analysis/cxx_name.hpp"

#include <algorithm>
#include <utility>

namespace kernscope::analysis {
namespace {

constexpr bool is_digit(char letter) {
  return letter >= '0' && letter <= '9';
}

constexpr bool in_word(char letter) {
  const auto lower = static_cast<char>(letter | 0x20);
  return (lower >= 'a' && lower <= 'z') || is_digit(letter) || letter == '_' || letter == '$' ||
         (letter & 0x80) != 0;
}

bool skip(std::string_view& rest, std::string_view prefix) {
  if (!rest.starts_with(prefix)) return false;
  rest.remove_prefix(prefix.size());
  return true;
}

bool skip_unnamed_scope(std::string_view& rest) {
  return skip(rest, "(anonymous namespace)::") || skip(rest, "<unnamed>::");
}

// Passes the bracket at the front, and everything up to its partner.
void skip_brackets(std::string_view& rest) {
  std::size_t depth = 0;
  do {
    const char letter = rest.front();
    if (letter == '(' || letter == '{' || letter == '[') ++depth;
    if (letter == ')' || letter == '}' || letter == ']') --depth;
    rest.remove_prefix(1);
  } while (depth > 0 && !rest.empty());
}

// The first letter may be any.
std::string_view take_word(std::string_view& rest) {
  constexpr std::string_view sign = "unsigned ";
  const auto* const second = rest.begin() + (rest.starts_with(sign) ? sign.size() : 1);
  const std::string_view word(rest.begin(), std::find_if_not(second, rest.end(), in_word));
  rest.remove_prefix(word.size());
  return word;
}

// Keeps its own stack, as a name from a file can nest without limit.
class TermReader {
 public:
  std::vector<Term> read(std::string_view rest) {
    while (!rest.empty()) {
      if (in_word(rest.front())) {
        add(take_word(rest));
      } else if (skip_unnamed_scope(rest)) {
        continue;
      } else if (rest.front() == '(' && levels_.size() == 1) {
        return std::move(terms_);
      } else if (rest.front() == '(' || rest.front() == '{' || rest.front() == '[') {
        skip_brackets(rest);
      } else if (!punctuate(rest)) {
        return {};
      }
    }
    return levels_.size() == 1 && terms_.size() > 1 ? std::move(terms_) : std::vector<Term>();
  }

 private:
  struct Level {
    int parent = -1, current = -1;
    bool qualified = false;  // The last thing read was `::`.
    bool has_arguments = false;
  };

  void add(std::string_view word) {
    Level& level = levels_.back();
    const bool continues = level.qualified && level.current >= 0;
    level.qualified = false;
    if (word == "operator" || word == "const") return;
    if (levels_.size() == 1) {
      // Whatever came before is a scope or the return type.
      const std::string_view scope = continues ? terms_.front().word : "";
      terms_.assign(1, {word, scope});
      level.current = 0;
    } else if (!continues) {
      level = {level.parent, static_cast<int>(terms_.size())};
      terms_.push_back({.word = word, .parent = level.parent});
    } else if (!level.has_arguments) {
      Term& term = terms_[level.current];
      term.scope = std::exchange(term.word, word);
    }
  }

  bool punctuate(std::string_view& rest) {
    Level& level = levels_.back();
    const char letter = rest.front();
    rest.remove_prefix(1);
    level.qualified = letter == ':';
    if (letter == ',') level.current = -1;
    if (letter == '*' && level.current >= 0) terms_[level.current].pointed_to = true;
    if (letter == '<') {
      if (level.current < 0) return false;
      level.has_arguments = true;
      levels_.push_back({.parent = level.current});
    }
    if (letter == '>') levels_.pop_back();
    return !levels_.empty();
  }

  std::vector<Term> terms_;
  std::vector<Level> levels_{Level()};
};

}  // namespace

std::vector<Term> terms_of(std::string_view name) {
  // No demangler puts a space before the parameters: this is prose, as in "solve (pass 2)".
  const std::size_t bracket = name.find_first_of("(<");
  if (bracket == std::string_view::npos || !(name.ends_with(')') || name.ends_with('>'))) return {};
  if (bracket > 0 && name[bracket - 1] == ' ' && !name.starts_with("void ")) return {};
  return TermReader().read(name);
}

std::vector<std::string_view> words_of(std::string_view name) {
  std::vector<std::string_view> words;
  for (std::string_view rest = name; !rest.empty();) {
    const std::string_view before(name.begin(), rest.begin());
    const bool signed_number =
        rest.size() > 1 && (rest[0] == '#' || rest[0] == '-') && is_digit(rest[1]);
    if (in_word(rest.front()) || signed_number) {
      const std::string_view word = take_word(rest);
      words.push_back(skip(rest, "::") ? std::string_view(word.begin(), rest.begin()) : word);
    } else if (skip_unnamed_scope(rest)) {
      continue;
    } else if (rest.front() == '(' && (before.ends_with('<') || before.ends_with(", "))) {
      skip_brackets(rest);
    } else {
      rest.remove_prefix(1);
    }
  }
  return words;
}

}  // namespace kernscope::analysis
