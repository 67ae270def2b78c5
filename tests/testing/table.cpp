#include "testing/table.hpp"

#include <sstream>

#include "support/file.hpp"

namespace kernscope::testing {

std::vector<Row> parse_table(std::string_view text, char separator) {
  std::vector<Row> rows;
  for (const std::string& line : lines_of(text)) {
    Row& row = rows.emplace_back(1);
    bool quoted = false;
    for (std::size_t place = 0; place < line.size(); ++place) {
      const bool doubled_quote = quoted && line.compare(place, 2, "\"\"") == 0;
      if (line[place] == '"' && !doubled_quote) {
        quoted = !quoted;
      } else if (line[place] == separator && !quoted) {
        row.emplace_back();
      } else {
        row.back() += line[doubled_quote ? ++place : place];
      }
    }
  }
  return rows;
}

std::vector<Row> read_table(const std::string& path, char separator) {
  return parse_table(read_small_file(path), separator);
}

std::vector<std::string> lines_of(std::string_view text) {
  std::istringstream stream{std::string(text)};
  std::vector<std::string> lines;
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

}  // namespace kernscope::testing
