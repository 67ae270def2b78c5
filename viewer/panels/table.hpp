// What a table holds, apart from any widget. Cells are made on demand, as there may be millions.
#pragma once

#include <QColor>
#include <QString>
#include <functional>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "panels/drawing.hpp"
#include "timeline/breakdown.hpp"

namespace kernscope::viewer {

/// Functions that give colours run on the main thread, and the others on any.
template <typename Value>
using OfRow = std::function<Value(std::size_t row)>;

struct Column {
  enum class Kind { name, figure, bars, note };
  struct Bar {
    double share = 0;  // Of the column's width.
    QColor colour;
  };

  Kind kind = Kind::figure;
  std::string title, explanation;
  OfRow<std::string> text;         // As its source gave it. Bars have none.
  OfRow<double> amount;            // What it sorts by; without one, by its text.
  OfRow<std::vector<Bar>> bars;    // One above the other.
  OfRow<QColor> colour;            // A name's swatch, or else the text's; invalid for neither.
  std::function<QColor()> swatch;  // In the header: the colour of its bars.
  int minor = 0;                   // Where room is short, the greatest goes first. 0 stays.
};

struct Table {
  std::size_t size = 0;
  std::vector<Column> columns;  // The first is the name.
  QString caption, why_empty;

  /// Empty unless it is a tree, in which each row is followed by its children.
  std::vector<std::int32_t> depths;
  bool has_headings = false;  // The rows of depth 0 only name groups, and keep their order.
  bool starts_folded = false;

  OfRow<std::string> full_name;        // Tells a row apart. The filter and the tool tip use it too.
  OfRow<void> reveal;                  // May be null.
  OfRow<timeline::Subjects> subjects;  // For a histogram. May be null.

  std::int32_t depth(std::size_t row) const { return depths.empty() ? 0 : depths[row]; }
  bool is_heading(std::size_t row) const { return has_headings && depths[row] == 0; }
  bool has_children(std::size_t row) const {
    return row + 1 < depths.size() && depths[row + 1] > depths[row];
  }
};

// An absent figure leaves its cell empty, and sorts as the least.
Column time_column(std::string title, std::string explanation,
                   const OfRow<std::optional<model::Ns>>& time, int minor = 0);
Column count_column(std::string title, const OfRow<std::optional<std::int64_t>>& count,
                    int minor = 0);

/// How the user has asked to see a table.
struct Order {
  int column = -1;  // -1 keeps the table's own order.
  bool descending = false;
  QString filter;
  std::set<std::string> toggled;  // The full names of rows that are not folded as they started.

  bool is_folded(const Table& table, std::size_t row) const;
};

/// The rows to show. In a tree, siblings are sorted, and a match keeps its ancestors.
std::vector<std::int32_t> arranged(const Table& table, const Order& order,
                                   const Progress& progress = no_progress);

enum class CopyFormat { tab_separated, markdown };

/// The header and these rows. Nothing in it is taken for a formula or for markup.
std::string copied_text(const Table& table, std::span<const std::int32_t> rows, CopyFormat format);

}  // namespace kernscope::viewer
