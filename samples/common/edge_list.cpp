#include "common/edge_list.hpp"

#include <tsl/robin_map.h>

#include <algorithm>
#include <bit>

namespace samples {
namespace {

using std::to_string;

// Where an edge list keeps what, as its header or else its first row shows.
struct Columns {
  static constexpr std::size_t none = -1;

  char separator = ' ';
  std::size_t from = 0, to = 1, weight = none;
  bool named = false;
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

Columns columns_named(const Fields& header) {
  const auto find = [&](std::initializer_list<std::string_view> starts) -> std::size_t {
    const auto found = std::ranges::find_if(header, [&](std::string_view name) {
      return std::ranges::any_of(starts,
                                 [&](auto start) { return lower_case(name).starts_with(start); });
    });
    return found == header.end() ? Columns::none : found - header.begin();
  };
  const Columns columns{.from = find({"source", "src", "from"}),
                        .to = find({"target", "dst", "dest", "to"}),
                        .weight = find({"weight", "cost", "length", "dist", "value"}),
                        .named = true};
  if (columns.from != Columns::none && columns.to != Columns::none) return columns;
  // A data frame's index has no name.
  if (header.size() > 2 && header[0].empty()) return {.from = 1, .to = 2};
  return {};
}

// Skips titles and the header, and stops at the first edge.
Columns read_header(Input& input) {
  constexpr int most_rows = 5;
  Columns columns;
  for (int rows = 0;;) {
    const char separator = separator_of(input.line());
    const Fields& fields = input.split(separator);
    if (!fields.empty() && !is_comment(input.line())) {
      const bool is_edge = std::ranges::any_of(fields, looks_numeric);
      if (is_edge || ++rows > most_rows) {
        const std::size_t next = columns.to + 1;
        if (!columns.named && fields.size() > next && looks_numeric(fields[next])) {
          columns.weight = next;
        }
        // Only a header that names columns can have empty cells between tabs.
        columns.separator = separator == '\t' && !columns.named ? ' ' : separator;
        return columns;
      }
      columns = columns_named(fields);
    }
    if (!input.next_line()) input.fail("the file has no edges; vertex ids must be whole numbers");
  }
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

float weight_in(const Input& input, const Fields& fields, const Columns& columns) {
  if (columns.weight < fields.size() && !fields[columns.weight].empty()) {
    return input.weight(fields[columns.weight]);
  }
  // NetworkX ends each line with a dictionary.
  constexpr std::string_view key = "'weight': ";
  const std::string_view line = input.line();
  const std::size_t at = line.ends_with('}') ? line.find(key) : std::string_view::npos;
  if (at == std::string_view::npos) return 1;
  const std::string_view rest = line.substr(at + key.size());
  return input.weight(rest.substr(0, rest.find_first_of(",}")));
}

}  // namespace

EdgeList read_edge_list(Input& input) {
  const Columns columns = read_header(input);
  const std::size_t needed = std::max(columns.from, columns.to) + 1;
  // Rows of plain numbers whose lengths differ are adjacency lists, or two lines run together.
  const Fields& first = input.split(columns.separator);
  const std::size_t width =
      !columns.named && std::ranges::all_of(first, looks_numeric) ? first.size() : 0;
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

  if (const std::uint64_t largest = std::ranges::max(ends); largest < 2 * ends.size()) {
    renumber(ends, std::vector<int>(largest + 1), list);
  } else {
    renumber(ends, tsl::robin_map<std::uint64_t, int, IdHash>(), list);
  }
  return list;
}

}  // namespace samples
