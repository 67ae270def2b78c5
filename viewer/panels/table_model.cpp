#include "panels/table_model.hpp"

#include "base/text.hpp"

namespace kernscope::viewer {
namespace {

constexpr std::size_t max_shown_bytes = 1000;
constexpr qsizetype letters_in_line = 100;

QString shown(std::string_view text) {
  return plain(text.substr(0, max_shown_bytes));
}

}  // namespace

void TableModel::reset(std::shared_ptr<const Table> table, std::vector<std::int32_t> rows) {
  beginResetModel();
  table_ = std::move(table);
  rows_ = std::move(rows);
  endResetModel();
}

int TableModel::rowCount(const QModelIndex& parent) const {
  return parent.isValid() ? 0 : static_cast<int>(rows_.size());
}

int TableModel::columnCount(const QModelIndex& parent) const {
  return parent.isValid() ? 0 : static_cast<int>(table_->columns.size());
}

QVariant TableModel::data(const QModelIndex& index, int role) const {
  if (!index.isValid()) return {};
  const std::size_t row = rows_[index.row()];
  const Column& column = table_->columns[index.column()];
  if (role == Qt::ToolTipRole) return tool_tip(describe(row));
  return role == Qt::DisplayRole && column.text ? shown(column.text(row)) : QVariant();
}

QVariant TableModel::headerData(int section, Qt::Orientation orientation, int role) const {
  if (orientation != Qt::Horizontal || section < 0 || section >= columnCount()) return {};
  const Column& column = table_->columns[section];
  if (role == Qt::ToolTipRole) return tool_tip(shown(column.explanation));
  return role == Qt::DisplayRole ? shown(column.title) : QVariant();
}

// All of the row, since a narrow table hides columns and cuts names.
QString TableModel::describe(std::size_t row) const {
  const QString name = shown(table_->full_name(row));
  QStringList lines;
  for (qsizetype at = 0; at < name.size(); at += letters_in_line) {
    lines += name.mid(at, letters_in_line);
  }
  for (const Column& column : std::span(table_->columns).subspan(1)) {
    const QString text = column.text ? shown(column.text(row)) : QString();
    if (!text.isEmpty()) lines += shown(column.title) + ": " + text;
  }
  return lines.join('\n');
}

}  // namespace kernscope::viewer
