#pragma once

#include <QTableView>

#include "base/job.hpp"
#include "panels/table_model.hpp"

namespace kernscope::viewer {

/// Sorts, filters, folds and copies a table: in the background if it is long.
class TableView : public QTableView {
 public:
  explicit TableView(QWidget* parent = nullptr);

  /// The order stays, and so does the current row if the new table has one of its name.
  void set_table(std::shared_ptr<const Table> table);
  void set_filter(const QString& text);

  /// The selected rows, or all if there are none.
  void copy(CopyFormat format);

  /// What it says in place of rows.
  QString why_empty() const;

  /// Told the row that is current, else the first, whenever that or the table changes. The row is
  /// absent if the table shows none.
  std::function<void(const std::shared_ptr<const Table>&, std::optional<std::size_t>)> on_current;

 protected:
  void currentChanged(const QModelIndex& current, const QModelIndex& previous) override;
  void contextMenuEvent(QContextMenuEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseDoubleClickEvent(QMouseEvent* event) override;
  void paintEvent(QPaintEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;

 private:
  void rearrange();
  void fit_columns();
  void sort_by(int column);
  void toggle_fold(const QModelIndex& index);
  void lead_to(const QModelIndex& index);
  void tell_current();

  std::shared_ptr<const Table> table_ = std::make_shared<Table>();  // The model may lag behind.
  Order order_;
  TableModel* model_ = new TableModel(this);
  std::optional<std::string> current_name_;
  Job arranging_, copying_;
};

}  // namespace kernscope::viewer
