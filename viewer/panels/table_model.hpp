#pragma once

#include <QAbstractTableModel>
#include <memory>

#include "panels/table.hpp"

namespace kernscope::viewer {

/// The arranged rows of a table. A tree is flat here too, since Qt's tree view visits every row.
class TableModel : public QAbstractTableModel {
 public:
  using QAbstractTableModel::QAbstractTableModel;

  void reset(std::shared_ptr<const Table> table, std::vector<std::int32_t> rows);

  const std::shared_ptr<const Table>& table() const { return table_; }
  const std::vector<std::int32_t>& rows() const { return rows_; }

  int rowCount(const QModelIndex& parent = {}) const override;
  int columnCount(const QModelIndex& parent = {}) const override;
  QVariant data(const QModelIndex& index, int role) const override;
  QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

 private:
  QString describe(std::size_t row) const;

  std::shared_ptr<const Table> table_ = std::make_shared<Table>();
  std::vector<std::int32_t> rows_;
};

}  // namespace kernscope::viewer
