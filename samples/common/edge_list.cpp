#include "common/edge_list.hpp"

#include <tsl/robin_map.h>

#include <algorithm>
#include <bit>
#include <exception>
#include <stdexcept>

#include "common/column_names.hpp"

namespace samples {
namespace {

using std::to_string;

// Where an edge list keeps what, as its header or else its first row shows.
struct Layout : Columns {
  char separator = ' ';
};

// The last row above the edges. It may be a mere title.
struct Header {
  Columns columns;
  std::size_t names = 0;
  std::int64_t line = 0;
  bool is_quoted = false, is_spaced = false;
};

// The first mark after the first field. Later ones may be decimal commas, or part of a label.
char separator_of(std::string_view line) {
  const std::size_t start = line.starts_with('"') ? line.find('"', 1) : 0;
  const std::size_t mark = line.find_first_of(",;|\t", start);
  if (mark == std::string_view::npos) return ' ';
  // Ids with a blank between them, whatever follows.
  const std::size_t blank = line.find(' ');
  const bool is_spaced = line.find_first_not_of("0123456789.+e") == blank && blank < mark &&
                         line.find_first_not_of(' ', blank) < mark;
  return is_spaced ? ' ' : line[mark];
}

bool looks_numeric(std::string_view field) {
  return field.find_first_of("0123456789+-.") == 0 ||
         (field.starts_with('#') && !is_comment(field));
}

// Why a row cannot be an edge with its ends in the first two fields, or null if it looks like one.
std::exception_ptr fault_as_edge(const Input& input, const Fields& fields) try {
  if (fields.size() < 2) input.fail("expected two vertex ids");
  if (looks_numeric(fields[0]) && looks_numeric(fields[1])) return nullptr;
  for (const std::string_view id : {fields[0], fields[1]}) input.whole_number(id, "a vertex id");
  return nullptr;
} catch (const std::runtime_error&) {
  return std::current_exception();
}

// The header's columns, as they lie in the first edge.
Columns fitted(const Input& input, const Header& header, const Fields& edge) {
  Columns columns = header.columns;
  const auto refuse = [&](const std::string& cause, const char* advice) {
    input.fail_at(header.line, cause + "; " + advice);
  };
  const std::string counts = "the header has " + to_string(header.names) +
                             " names, but the first edge has " + to_string(edge.size()) + " fields";
  const bool has_extra = edge.size() == header.names + 1;
  // R puts a quoted row name first, and gives that column no name.
  const bool has_row_name = has_extra && header.is_quoted && input.line().starts_with('"');
  const bool is_title =
      !columns.named && header.is_spaced && !has_row_name && edge.size() != header.names;
  if (is_title) return {};
  if (columns.doubt != nullptr) refuse(columns.doubt, "name the two `source` and `target`");
  if (has_row_name) {
    ++columns.from;
    ++columns.to;
    if (columns.weight != Columns::none) ++columns.weight;
  } else if (columns.named && has_extra && looks_numeric(edge.back())) {
    refuse(counts, "name every column");
  } else if (header.is_spaced && edge.size() < header.names && columns.from + columns.to > 1) {
    refuse(counts, "if it is a title, put # before it");
  }
  return columns;
}

Layout layout_of(Columns columns, const Fields& edge, char separator) {
  const std::size_t next = columns.to + 1;
  if (!columns.named && edge.size() > next && looks_numeric(edge[next])) columns.weight = next;
  // Only a header that names columns can have empty cells between tabs.
  return {columns, separator == '\t' && !columns.named ? ' ' : separator};
}

// A comment such as `# id src dst` is a header if it has a name for each field.
Columns columns_in_comment(std::string_view comment, const Fields& edge) {
  constexpr std::string_view marks = "#%/ \t,;|";
  Fields names;
  for (std::size_t at = 0; (at = comment.find_first_not_of(marks, at)) != comment.npos;) {
    names.push_back(comment.substr(at, comment.find_first_of(marks, at) - at));
    at += names.back().size();
  }
  if (names.size() != edge.size()) return {};
  const Columns columns = columns_named(names);
  const bool moves_ends = columns.from != 0 || columns.to != 1;
  return columns.named && columns.doubt == nullptr && moves_ends ? columns : Columns{};
}

// Skips titles and the header, and stops at the first edge.
Layout read_header(Input& input, std::string_view comment) {
  constexpr int most_rows = 5;
  Header header;
  // A row with a number is a title if a header follows, and else a broken edge.
  std::exception_ptr fault;
  int rows = 0;
  do {
    const char separator = separator_of(input.line());
    const Fields& fields = input.split(separator);
    if (fields.empty() || is_comment(input.line())) continue;
    // An edge's labels must not pass for names.
    const bool has_ids = fields.size() > 1 && looks_numeric(fields[0]) && looks_numeric(fields[1]);
    const bool has_number = std::ranges::any_of(fields, looks_numeric);
    const Columns columns =
        has_ids || (has_number && header.columns.named) ? Columns{} : columns_named(fields);
    bool is_edge = has_number && !columns.named;
    if (is_edge && !header.columns.named) {
      const std::exception_ptr own =
          header.columns.from == 0 ? fault_as_edge(input, fields) : nullptr;
      is_edge = !own;
      if (!fault) fault = own;
    }
    if (is_edge || ++rows > most_rows) {
      if (fault) break;
      return layout_of(
          rows > 0 ? fitted(input, header, fields) : columns_in_comment(comment, fields), fields,
          separator);
    }
    header = {columns, fields.size(), input.line_number(), input.line().starts_with('"'),
              separator == ' '};
    if (columns.named) fault = nullptr;
  } while (input.next_line());
  if (fault) std::rethrow_exception(fault);
  input.fail("the file has no edges; vertex ids must be whole numbers");
}

// Numbers the ids that occur from 0, in their order. `number` maps each id to an int, at first 0.
template <class Map>
void renumber(const std::vector<std::uint64_t>& ends, Map number, EdgeList& list) {
  std::vector<std::uint64_t> ids;
  for (const std::uint64_t id : ends) {
    if (number[id] != 0) continue;
    number[id] = 1;
    ids.push_back(id);
  }
  std::ranges::sort(ids);
  for (const std::uint64_t id : ids) number[id] = list.vertices++;
  for (std::size_t edge = 0; edge < list.edges.size(); ++edge) {
    list.edges[edge].from = number[ends[2 * edge]];
    list.edges[edge].to = number[ends[2 * edge + 1]];
  }
}

// Ids that differ only in their high bits must not share a bucket.
struct IdHash {
  std::size_t operator()(std::uint64_t id) const {
    constexpr std::uint64_t odd = 0x9E3779B97F4A7C15;
    return std::rotl(std::rotl(id * odd, 32) * odd, 32);
  }
};

// Spreadsheets that separate by semicolons write 1500 as 1.500.
bool may_group_thousands(std::string_view number) {
  if (number.starts_with('-')) number.remove_prefix(1);
  const std::size_t point = number.find_first_not_of("0123456789");
  return point >= 1 && point <= 3 && number.size() == point + 4 && number[point] == '.' &&
         !number.starts_with('0') && number.find_first_of("eE") == std::string_view::npos;
}

float weight_in(const Input& input, const Fields& fields, const Layout& columns) {
  if (columns.weight < fields.size() && !fields[columns.weight].empty()) {
    const std::string_view field = fields[columns.weight];
    const float weight = input.weight(field);
    if (columns.separator == ';' && may_group_thousands(field)) {
      input.fail("the point in '" + std::string(field) +
                 "' may mark thousands; if it marks decimals, separate the fields by commas");
    }
    return weight;
  }
  // NetworkX ends each line with a dictionary.
  constexpr std::string_view key = "'weight': ";
  const std::string_view line = input.line();
  const std::size_t at = line.ends_with('}') ? line.find(key) : std::string_view::npos;
  if (at == std::string_view::npos) return 1;
  const std::string_view rest = line.substr(at + key.size());
  return input.weight(rest.substr(0, rest.find_first_of(",}")));
}

// Whether the first row would also do as the counts of the vertices and edges that follow it.
bool starts_with_counts(const std::vector<std::uint64_t>& ends) {
  const std::size_t later_edges = ends.size() / 2 - 1;
  return later_edges > 0 && ends[1] == later_edges &&
         ends[0] >= *std::max_element(ends.begin() + 2, ends.end());
}

}  // namespace

EdgeList read_edge_list(Input& input, std::string_view comment) {
  const Layout columns = read_header(input, comment);
  const std::size_t needed = std::max(columns.from, columns.to) + 1;
  // Rows of plain numbers whose lengths differ are adjacency lists, or two lines run together.
  const Fields& first = input.split(columns.separator);
  const std::size_t width =
      !columns.named && std::ranges::all_of(first, looks_numeric) ? first.size() : 0;
  const std::int64_t first_line = input.line_number();
  EdgeList list;
  std::vector<std::uint64_t> ends;
  do {
    if (is_comment(input.line())) continue;
    const Fields& fields = input.split(columns.separator);
    if (fields.empty()) continue;
    if (fields.size() < needed) input.fail("expected two vertex ids");
    if (width != 0 && fields.size() != width) {
      input.fail(to_string(fields.size()) + " fields, but the first edge has " + to_string(width));
    }
    ends.push_back(input.whole_number(fields[columns.from], "a vertex id"));
    ends.push_back(input.whole_number(fields[columns.to], "a vertex id"));
    list.edges.push_back({.weight = weight_in(input, fields, columns)});
    if (list.edges.size() > most_entries)
      input.fail("the limit is " + to_string(most_entries) + " entries");
  } while (input.next_line());

  if (width == 2 && starts_with_counts(ends)) {
    input.fail_at(first_line,
                  "this may be the counts of vertices and edges; if so put # before it, and if it "
                  "is an edge put `source target` above it");
  }
  if (const std::uint64_t largest = std::ranges::max(ends); largest < 2 * ends.size()) {
    renumber(ends, std::vector<int>(largest + 1), list);
  } else {
    renumber(ends, tsl::robin_map<std::uint64_t, int, IdHash>(), list);
  }
  return list;
}

}  // namespace samples
