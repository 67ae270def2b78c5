// The tables of the text report: a name, figures, and perhaps a note.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "report/cells.hpp"
#include "report/report.hpp"

namespace kernscope::report {

/// The name and the note are not yet `printable`.
struct Row {
  std::string name;
  std::vector<std::string> figures;
  std::string note;  // If it is too long, it is cut at a comma.
};

/// Rows are made on demand, as there may be millions.
struct Section {
  Row header;
  std::size_t size = 0;
  std::function<Row(std::size_t index)> row;

  /// The rows that deserve a place in the overview, the most important first.
  std::vector<std::size_t> ranking;
  std::size_t minor_figures = 0;  // The last ones, which give way to long names.
  bool notes_matter = false;      // Else they give way too.
  bool counts_rows = true;        // The header says how many are shown, if not all are.
};

inline constexpr std::size_t max_ranked_rows = 20;

/// The ranking of rows that are in order already.
std::vector<std::size_t> first_rows(std::size_t size);

/// The ranking by greatest weight. Ties keep their order.
std::vector<std::size_t> heaviest_rows(const std::vector<double>& weights);

/// The header and the first `count` rows of the ranking, in their own order, cut to the screen.
Lines fitted_table(const Section& section, std::size_t count, const Screen& screen);

/// A blank line, the header and every row, with nothing cut. Nothing if there are no rows.
void write_table(const Section& section, const Screen& screen, Output& out);

}  // namespace kernscope::report
