#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace kernscope::testing {

using Row = std::vector<std::string>;

/// The rows of CSV or TSV text, in which no cell spans lines.
std::vector<Row> parse_table(std::string_view text, char separator = ',');

std::vector<Row> read_table(const std::string& path, char separator);

std::vector<std::string> lines_of(std::string_view text);

}  // namespace kernscope::testing
