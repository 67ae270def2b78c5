// How a table looks: its cells, its header and the widths of its columns.
#pragma once

#include "panels/table_model.hpp"

class QAbstractItemDelegate;
class QFontMetrics;
class QHeaderView;

namespace kernscope::viewer {

// Both refer to their arguments, and belong to the parent.
QAbstractItemDelegate* cell_painter(const TableModel& model, const Order& order, QWidget* parent);
QHeaderView* table_header(const TableModel& model, const Order& order, QWidget* parent);

/// Whether a click this far into the name of the row is on the mark that folds it.
bool is_on_fold_mark(const Table& table, std::size_t row, int x);

/// They fill the room. A column for which there is none gets 0.
std::vector<int> column_widths(const TableModel& model, const QFontMetrics& metrics, int room);

}  // namespace kernscope::viewer
