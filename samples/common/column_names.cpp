#include "common/column_names.hpp"

#include <algorithm>
#include <cctype>

namespace samples {
namespace {

using Words = std::vector<std::string>;
using Stems = std::initializer_list<std::string_view>;

bool is_among(std::string_view word, Stems stems) {
  return std::ranges::find(stems, word) != stems.end();
}

// "FromNodeId", "from_node_id" and "fromnodeid" all give from, node, id.
Words words_of(std::string_view name) {
  Words words;
  int before = ' ';
  for (const unsigned char letter : name) {
    const bool begins = std::isalnum(before) == 0 ||
                        (std::isupper(letter) != 0 && std::islower(before) != 0) ||
                        (std::isdigit(letter) == 0) != (std::isdigit(before) == 0);
    before = letter;
    if (std::isalnum(letter) == 0) continue;
    if (begins) words.emplace_back();
    words.back() += static_cast<char>(std::tolower(letter));
  }
  for (const std::string_view ending : {"id", "node", "vertex"}) {
    const auto word = std::ranges::find_if(words, [&](const std::string& one) {
      return one.size() > ending.size() && one.ends_with(ending);
    });
    if (word == words.end()) continue;
    word->resize(word->size() - ending.size());
    words.emplace(word + 1, ending);
  }
  return words;
}

bool means_id(std::string_view word) {
  return is_among(word, {"id", "idx", "index", "node", "vertex", "n", "no", "num", "number"});
}

// How well a name fits: `src_id` beats `src_city_id`, which beats `src_type`.
enum class Fit : std::uint8_t { none, has_word, has_word_and_id, exact };

Fit fit_of(const Words& name, Stems stems) {
  const auto is_stem = [&](const std::string& word) { return is_among(word, stems); };
  if (std::ranges::none_of(name, is_stem)) return Fit::none;
  const auto ids = std::ranges::count_if(name, means_id);
  if (ids + 1 >= std::ssize(name)) return Fit::exact;
  return ids > 0 ? Fit::has_word_and_id : Fit::has_word;
}

struct Match {
  std::size_t column = Columns::none;
  bool is_tied = false;
};

Match best_match(const std::vector<Words>& names, Stems stems, Fit least = Fit::has_word) {
  Match match;
  for (std::size_t column = 0; column < names.size(); ++column) {
    const Fit fit = fit_of(names[column], stems);
    if (fit < least) continue;
    const bool is_tied = match.column != Columns::none && fit == least;
    match = {is_tied ? match.column : column, is_tied};
    least = fit;
  }
  return match;
}

std::size_t weight_column(const std::vector<Words>& names) {
  const std::size_t plain = best_match(names, {"weight", "weights", "wt", "w"}).column;
  if (plain != Columns::none) return plain;
  return best_match(names, {"cost", "length", "dist", "distance", "value", "rating"}).column;
}

// Such as node1 and node2: the same but for the number.
Columns numbered_pair(const std::vector<Words>& names) {
  for (std::size_t from = 0; from + 1 < names.size(); ++from) {
    Words second = names[from];
    std::ranges::replace(second, std::string("1"), std::string("2"));
    const auto to = std::ranges::find(names, second);
    if (second == names[from] || second.size() < 2 || to == names.end()) continue;
    // Others, such as x1 and x2, may be any two figures.
    const bool are_ids = second[0] == "v" || std::ranges::any_of(second, means_id);
    if (!are_ids && from > 0) continue;
    return {.from = from, .to = static_cast<std::size_t>(to - names.begin()), .named = true};
  }
  return {};
}

Columns ends_named(const std::vector<Words>& names) {
  const auto pair = [&](Stems sources, Stems targets, Fit least) -> Columns {
    const Match from = best_match(names, sources, least), to = best_match(names, targets, least);
    if (std::max(from.column, to.column) == Columns::none || from.column == to.column) return {};
    const char* doubt = "several columns could be the source or the target";
    return {from.column, to.column, Columns::none, true,
            from.is_tied || to.is_tied ? doubt : nullptr};
  };
  // Start and end may be times, unless at most an index comes before them.
  Columns span = pair({"start"}, {"end"}, Fit::exact);
  span.named &= span.from < 2;
  for (const Columns& columns :
       {pair({"source", "src", "from", "origin"}, {"target", "dst", "dest", "destination", "to"},
             Fit::has_word),
        pair({"u"}, {"v"}, Fit::exact), pair({"i"}, {"j"}, Fit::exact),
        pair({"a"}, {"b"}, Fit::exact), numbered_pair(names), span}) {
    if (columns.named) return columns;
  }
  return {};
}

}  // namespace

Columns columns_named(const Fields& names) {
  std::vector<Words> words(names.size());
  std::ranges::transform(names, words.begin(), words_of);
  Columns columns = ends_named(words);
  const std::size_t weight = weight_column(words);
  if (columns.named) {
    if (weight != columns.from && weight != columns.to) columns.weight = weight;
    return columns;
  }
  // A data frame's index has no name.
  if (names.size() > 2 && names[0].empty()) columns = {.from = 1, .to = 2};
  if (names.size() > columns.to + 1 && weight != columns.to + 1) {
    columns.doubt = "the header does not say which columns are the source and the target";
  }
  return columns;
}

}  // namespace samples
