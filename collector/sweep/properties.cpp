#include "sweep/properties.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <filesystem>
#include <optional>
#include <regex>
#include <set>

#include "support/bounded_file.hpp"
#include "support/error.hpp"
#include "support/text.hpp"
#include "sweep/csv_rows.hpp"

namespace kernscope::sweep {
namespace {

constexpr std::size_t max_file_bytes = 16 << 20;

Words names_for(const std::string& input) {
  Words names{input, std::filesystem::path(input).filename()};
  for (std::filesystem::path name = names.back(); name.has_extension();) {
    names.push_back(name = name.stem());
  }
  return names;
}

std::string text_of(const std::optional<std::string>& bytes) {
  if (!bytes) fail("the file has over 16 MiB, which is too much for a table of properties");
  const std::string& text = *bytes;
  if (text.find('\0') != std::string::npos || valid_utf8(text) != text) {
    fail("this is not UTF-8 text; save it as \"CSV UTF-8\"");
  }
  return text.starts_with("\xef\xbb\xbf") ? text.substr(3) : text;
}

/// Where the table is: titles and notes may stand round it.
struct Layout {
  char separator = ',';
  Rows rows;
  std::size_t name_column = 0, matches = 0;
};

Layout layout_of(const std::string& text, const std::set<std::string>& names) {
  Layout best;
  for (const char separator : {',', ';', '\t', '|'}) {
    const Rows rows = csv_rows(text, separator);
    std::map<std::size_t, std::size_t> matches;
    for (const Words& row : rows) {
      for (std::size_t column = 0; row.size() > 1 && column < row.size(); ++column) {
        matches[column] += names.contains(row[column]);
      }
    }
    for (const auto& [column, count] : matches) {
      if (count > best.matches) best = {separator, rows, column, count};
    }
  }
  return best;
}

bool is_missing(const std::string& cell) {
  const std::string word = property_name(cell);
  return word.empty() || word == "-" || word == "na" || word == "n/a" || word == "nan" ||
         word == "null" || word == "#n/a";
}

class NumberReader {
 public:
  /// Where commas separate cells they cannot be the decimal mark. Elsewhere the cells must tell.
  NumberReader(const Layout& layout, const Words& cells) {
    for (const std::string& cell : cells) {
      point_possible_ &= parse(cell, false) || !parse(cell, true);
      comma_possible_ &= parse(cell, true) || !parse(cell, false);
    }
    if (layout.separator != ';' && point_possible_) comma_possible_ = false;
  }

  std::optional<double> read(const std::string& cell) const {
    const auto by_point = parse(cell, false), by_comma = parse(cell, true);
    if (!by_point || !by_comma || by_point == by_comma) return by_point ? by_point : by_comma;
    if (point_possible_ == comma_possible_) {
      fail("\"{}\" may have decimals or thousands; save the numbers without grouping", cell);
    }
    return point_possible_ ? by_point : by_comma;
  }

 private:
  static std::optional<double> parse(std::string cell, bool decimal_comma) {
    static const std::regex number(
        "[-+]?([1-9]\\d{0,2}((,|'| |\u00a0|\u202f|\u2019)\\d{3})+|\\d*)(\\.\\d*)?([eE][-+]?\\d+)?");
    if (cell.size() > 64) return std::nullopt;
    for (char& letter : cell) {
      if (decimal_comma && (letter == ',' || letter == '.')) letter = letter == ',' ? '.' : ',';
    }
    if (!std::regex_match(cell, number)) return std::nullopt;
    std::erase_if(cell,
                  [](char letter) { return std::strchr("0123456789.eE-", letter) == nullptr; });
    double value = 0;
    const auto [end, error] = std::from_chars(cell.data(), cell.data() + cell.size(), value);
    return error == std::errc() ? std::optional(value) : std::nullopt;
  }

  bool point_possible_ = true, comma_possible_ = true;
};

bool has_digit_first(const std::string& cell) {
  return cell.find_first_of("0123456789") <= cell.find_first_not_of("+-.,");
}

bool looks_numeric(const std::string& cell) {
  return !is_missing(cell) && has_digit_first(cell) &&
         cell.find_first_of("0123456789") != std::string::npos;
}

/// The nearest row above the data that has a word over the first column of numbers.
const Words& header_for(const Layout& layout, std::size_t first_row) {
  const Words& data = layout.rows[first_row];
  std::size_t column = 0;
  for (std::size_t other = 0; other < data.size(); ++other) {
    if (other == layout.name_column || !looks_numeric(data[other])) continue;
    column = other;
    break;
  }
  for (std::size_t index = first_row; index-- > 0;) {
    const Words& row = layout.rows[index];
    if (column < row.size() && !is_missing(row[column]) && !looks_numeric(row[column])) return row;
  }
  fail("the first row must name the columns, as in input,vertices,edges");
}

class TableReader {
 public:
  TableReader(Layout layout, const std::set<std::string>& names) : layout_(std::move(layout)) {
    for (std::size_t line = 0; line < layout_.rows.size(); ++line) {
      const Words& row = layout_.rows[line];
      if (row.size() > layout_.name_column && names.contains(row[layout_.name_column])) {
        lines_.push_back(line);
      }
    }
    header_ = header_for(layout_, lines_.front());
  }

  PropertyTable read() {
    Words cells;
    for (const std::size_t line : lines_) {
      const Words& row = layout_.rows[line];
      for (std::size_t column = 0; column < row.size(); ++column) {
        if (column >= header_.size() && !row[column].empty()) {
          fail("row {} has more cells than the header; quote a number with commas", line + 1);
        }
        if (column != layout_.name_column) cells.push_back(row[column]);
      }
    }
    const NumberReader numbers(layout_, cells);
    for (std::size_t column = 0; column < header_.size(); ++column) {
      if (column != layout_.name_column && !header_[column].empty()) read_column(column, numbers);
    }
    if (table_.empty()) fail("no column holds numbers");
    return std::move(table_);
  }

 private:
  // A column that does not look like numbers is a description.
  void read_column(std::size_t column, const NumberReader& numbers) {
    const auto cell_at = [&](std::size_t line) {
      return column < layout_.rows[line].size() ? layout_.rows[line][column] : "";
    };
    const auto is_number = [&](std::size_t line) {
      return numbers.read(cell_at(line)).has_value();
    };
    const auto is_near = [&](std::size_t line) { return looks_numeric(cell_at(line)); };
    if (std::ranges::none_of(lines_, is_number) && !std::ranges::all_of(lines_, is_near)) return;
    const std::string name = property_name(header_[column]);
    for (const std::size_t line : lines_) {
      const std::string cell = cell_at(line), &input = layout_.rows[line][layout_.name_column];
      if (is_missing(cell)) continue;
      const std::optional<double> value = numbers.read(cell);
      if (!value) fail("row {}: \"{}\" under {} is no plain number", line + 1, cell, name);
      if (table_[input].try_emplace(name, *value).first->second != *value) {
        fail("row {}: {} has a second value for {}", line + 1, input, name);
      }
    }
  }

  Layout layout_;
  std::vector<std::size_t> lines_;  // Of the inputs' rows.
  Words header_;
  PropertyTable table_;
};

}  // namespace

PropertyTable read_properties(const std::string& path, const Words& inputs) {
  std::set<std::string> names;
  for (const std::string& input : inputs) {
    for (std::string& name : names_for(input)) names.insert(std::move(name));
  }
  names.erase("");
  const std::optional<std::string> bytes = read_at_most(path, max_file_bytes);
  try {
    Layout layout = layout_of(text_of(bytes), names);
    if (layout.matches == 0) {
      fail("no row names an input and its numbers, as in {},1000", inputs.empty() ? "" : inputs[0]);
    }
    return TableReader(std::move(layout), names).read();
  } catch (const Error& error) {
    fail("{}: {}", path, error.what());
  }
}

const Properties* properties_of(const PropertyTable& table, const std::string& input) {
  for (const std::string& name : names_for(input)) {
    if (const auto row = table.find(name); row != table.end()) return &row->second;
  }
  return nullptr;
}

std::string property_name(std::string_view title) {
  std::string name;
  for (const char letter : title) {
    const auto byte = static_cast<unsigned char>(letter);
    if (std::isspace(byte) == 0) {
      name += static_cast<char>(std::tolower(byte));
    } else if (!name.empty() && name.back() != '_') {
      name += '_';
    }
  }
  if (name.ends_with('_')) name.pop_back();
  return name;
}

}  // namespace kernscope::sweep
