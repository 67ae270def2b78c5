#include "analysis/stages/stage_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bitset>

#include "analysis/kernel_essence.hpp"
#include "analysis/stages/label_stage.hpp"
#include "support/bounded_file.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace kernscope::analysis {
namespace {

constexpr std::string_view builtin_rows =
#include "builtin_stages.inc"
    ;

constexpr std::size_t max_file_bytes = 1'000'000;
constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";

// The pieces between the separators, less the padding round them. Empty ones are left out.
std::vector<std::string> split(std::string_view text, std::string_view separators,
                               std::string_view padding = "") {
  std::vector<std::string> pieces;
  while (!text.empty()) {
    const std::string_view piece = text.substr(0, text.find_first_of(separators));
    text.remove_prefix(std::min(text.size(), piece.size() + 1));
    const std::size_t first = piece.find_first_not_of(padding);
    if (first == std::string_view::npos) continue;
    pieces.emplace_back(piece.substr(first, piece.find_last_not_of(padding) + 1 - first));
  }
  return pieces;
}

// Spreadsheets part the two fields with a comma, a semicolon or a tab, and may quote them.
std::vector<std::string> fields_of(std::string_view line) {
  return split(line.substr(0, line.find('#')), " \t,;", "\"");
}

std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
  text.remove_prefix(line.size());
  text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<std::size_t>(1, text.size()));
  return line;
}

std::string without_arguments(std::string_view name) {
  std::string bare;
  int depth = 0;
  for (const char letter : name) {
    if (letter == '<' || letter == '(') ++depth;
    if (depth == 0) bare += letter;
    if ((letter == '>' || letter == ')') && depth > 0) --depth;
  }
  return bare;
}

bool holds_in_order(std::string_view name, const std::vector<std::string>& parts) {
  for (const std::string& part : parts) {
    const std::size_t found = name.find(part);
    if (found == std::string_view::npos) return false;
    name.remove_prefix(found + part.size());
  }
  return true;
}

/// The pairs of letters in some texts, by which most rows are ruled out with no search.
class LetterPairs {
 public:
  LetterPairs(std::initializer_list<std::string_view> texts) {
    for (const std::string_view text : texts) {
      for (std::size_t at = 0; at + 1 < text.size(); ++at) seen_[index_of(text, at)] = true;
    }
  }

  bool may_hold(std::string_view part) const {
    for (std::size_t at = 0; at + 1 < part.size(); ++at) {
      if (!seen_[index_of(part, at)]) return false;
    }
    return true;
  }

 private:
  static constexpr std::size_t letters = 32;

  static std::size_t index_of(std::string_view text, std::size_t at) {
    return text[at] % letters * letters + text[at + 1] % letters;
  }

  std::bitset<letters * letters> seen_;
};

}  // namespace

StageTable::StageTable() {
  extend(builtin_rows, "builtin.txt");
}

void StageTable::extend(std::string_view text, std::string_view source) {
  if (text.find('\0') != std::string_view::npos) {
    fail("{}: this is not UTF-8 text; save it as that", source);
  }
  if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
  std::vector<Row> rows;
  bool has_stage_last = false;
  for (int line = 1; !text.empty(); ++line) {
    std::vector<std::string> fields = fields_of(lower_case(take_line(text)));
    if (fields.empty()) continue;
    has_stage_last |= rows.empty() && fields[0] == "pattern" && fields.back() == "stage";
    if (has_stage_last) std::ranges::reverse(fields);
    if (fields[0] == "stage") continue;  // A header.
    const auto* name = std::ranges::find(stage_names, fields[0]);
    if (name == std::end(stage_names)) {
      fail("{}, line {}: '{:.40}' is not one of the stages: {}", source, line, fields[0],
           fmt::join(stage_names, ", "));
    }
    if (fields.size() != 2) {
      fail("{}, line {}: a row is a stage and one pattern, with * for any spaces or commas in it",
           source, line);
    }
    const std::string& pattern = fields[1];
    if (std::ranges::any_of(pattern, [](char letter) { return letter < '!' || letter > '~'; })) {
      fail("{}, line {}: a pattern is plain ASCII, with * for anything else", source, line);
    }
    rows.push_back({static_cast<Stage>(name - stage_names), split(pattern, "*"),
                    pattern.find_first_of("<>()") != std::string::npos});
  }
  if (rows.empty()) fail("{}: it has no rows of a stage and a pattern", source);
  rows_.insert(rows_.begin(), rows.begin(), rows.end());
}

void StageTable::extend_from_file(const std::string& path) {
  const std::optional<std::string> text = read_at_most(path, max_file_bytes);
  if (!text) fail("{}: a table of stages has at most 1 MB", path);
  extend(*text, path);
}

Stage StageTable::of_kernel(std::string_view name) const {
  const std::string full = lower_case(name);
  const std::string bare = without_arguments(full), essence = lower_case(essence_of(name).text());
  const LetterPairs pairs{full, bare, essence};
  const auto row = std::ranges::find_if(rows_, [&](const Row& candidate) {
    if (!candidate.parts.empty() && !pairs.may_hold(candidate.parts.front())) return false;
    if (candidate.sees_arguments) return holds_in_order(full, candidate.parts);
    return holds_in_order(bare, candidate.parts) || holds_in_order(essence, candidate.parts);
  });
  return row != rows_.end() ? row->stage : Stage::other;
}

std::vector<Stage> StageTable::by_label(const model::Catalog& catalog) const {
  std::vector<std::optional<Stage>> by_name(catalog.strings.size());
  std::vector<Stage> stages;
  stages.reserve(catalog.labels.size());
  for (const model::Label& label : catalog.labels) {
    Stage stage = stage_unless_kernel(label);
    if (label.kind == model::Kind::kernel) {
      std::optional<Stage>& known = by_name[label.name];
      if (!known) known = of_kernel(catalog.strings[label.name]);
      stage = *known;
    }
    stages.push_back(stage);
  }
  return stages;
}

}  // namespace kernscope::analysis
