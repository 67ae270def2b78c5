// The tables of the overview. To add one, write its function and list it in `sections`.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "analysis/summary.hpp"

namespace kernscope::report {

struct Row {
  std::string name;                  // Not yet `printable`.
  std::vector<std::string> figures;  // Those past the fourth give way to long names.
};

/// A table that can show as many of its rows as the screen has room for.
struct Section {
  Row header;
  std::size_t size = 0;
  std::size_t claim = 1;  // Spare lines are shared out in this proportion.
  std::function<Row(std::size_t index)> row;
  std::function<Row(std::size_t first)> rest;  // Sums up the rows from `first` on.
};

/// Those that have rows, in the order in which they are shown. They refer to the summary.
std::vector<Section> sections(const analysis::Summary& summary);

}  // namespace kernscope::report
