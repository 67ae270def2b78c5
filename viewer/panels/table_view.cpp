#include "panels/table_view.hpp"

#include <QClipboard>
#include <QGuiApplication>
#include <QHeaderView>
#include <QKeyEvent>
#include <QMenu>
#include <QPainter>
#include <QScrollBar>

#include "base/chart.hpp"
#include "base/theme.hpp"
#include "panels/table_style.hpp"

namespace kernscope::viewer {
namespace {

// Up to so many rows take less than a frame, and doing them at once spares a flicker.
constexpr std::size_t few_rows = 5000;

template <typename Work, typename Done>
void run(Job& job, std::size_t rows, Work work, Done done) {
  if (rows > few_rows) return job.start(std::move(work), std::move(done));
  job.cancel();
  done(work(no_progress));
}

}  // namespace

TableView::TableView(QWidget* parent) : QTableView(parent) {
  setHorizontalHeader(table_header(*model_, order_, this));
  setItemDelegate(cell_painter(*model_, order_, this));
  verticalHeader()->hide();
  verticalHeader()->setSectionResizeMode(QHeaderView::Fixed);
  verticalHeader()->setMinimumSectionSize(1);
  verticalHeader()->setDefaultSectionSize(fontMetrics().height() + 7);
  setModel(model_);
  setFrameShape(QFrame::NoFrame);
  setShowGrid(false);
  setAlternatingRowColors(true);
  setSelectionBehavior(SelectRows);
  setHorizontalScrollMode(ScrollPerPixel);
  setTabKeyNavigation(false);
  // The view would select whole columns on these.
  disconnect(horizontalHeader(), &QHeaderView::sectionPressed, this, nullptr);
  disconnect(horizontalHeader(), &QHeaderView::sectionEntered, this, nullptr);
  connect(horizontalHeader(), &QHeaderView::sectionClicked, this, &TableView::sort_by);
}

void TableView::set_table(std::shared_ptr<const Table> table) {
  table_ = std::move(table);
  rearrange();
}

void TableView::set_filter(const QString& text) {
  order_.filter = text.trimmed();
  rearrange();
}

void TableView::rearrange() {
  using Arrangement = std::pair<std::vector<std::int32_t>, int>;  // With the current row, or -1.
  const auto work = [table = table_, order = order_, name = current_name_](const Progress& tell) {
    Arrangement made{arranged(*table, order, tell), -1};
    for (int at = 0; name && made.second < 0 && at < std::ssize(made.first); ++at) {
      if (table->full_name(made.first[at]) == *name) made.second = at;
    }
    return made;
  };
  run(arranging_, table_->size, work, [this](Arrangement made) {
    const int scrolled = verticalScrollBar()->value();
    model_->reset(table_, std::move(made.first));
    fit_columns();
    updateGeometries();
    setAutoScroll(false);
    if (made.second >= 0) setCurrentIndex(model_->index(made.second, 0));
    setAutoScroll(true);
    verticalScrollBar()->setValue(scrolled);
    tell_current();
  });
}

void TableView::fit_columns() {
  const std::vector<int> widths = column_widths(*model_, fontMetrics(), viewport()->width());
  for (int column = 0; column < std::ssize(widths); ++column) {
    setColumnHidden(column, widths[column] == 0);
    if (widths[column] > 0) setColumnWidth(column, widths[column]);
  }
}

// The natural way round first, then the other, and then the table's own order again.
void TableView::sort_by(int column) {
  const bool natural = model_->table()->columns[column].amount != nullptr;
  const bool is_again = order_.column == column;
  order_.column = is_again && order_.descending != natural ? -1 : column;
  order_.descending = is_again != natural;
  verticalScrollBar()->setValue(0);
  rearrange();
}

void TableView::toggle_fold(const QModelIndex& index) {
  const std::string name = model_->table()->full_name(model_->rows()[index.row()]);
  if (order_.toggled.erase(name) == 0) order_.toggled.insert(name);
  rearrange();
}

void TableView::lead_to(const QModelIndex& index) {
  const std::shared_ptr<const Table> table = model_->table();
  if (!index.isValid()) return;
  const std::size_t row = model_->rows()[index.row()];
  if (table->is_heading(row)) return toggle_fold(index);
  if (table->reveal) table->reveal(row);
}

void TableView::copy(CopyFormat format) {
  QItemSelection ranges = selectionModel()->selection();
  std::ranges::sort(ranges, {}, &QItemSelectionRange::top);
  const std::vector<std::int32_t>& shown = model_->rows();
  std::vector<std::int32_t> rows;
  int next = 0;
  for (const QItemSelectionRange& range : ranges) {
    for (next = std::max(next, range.top()); next <= range.bottom(); ++next) {
      rows.push_back(shown[next]);
    }
  }
  if (rows.empty()) rows = shown;
  if (rows.empty()) return;
  const auto work = [table = model_->table(), rows, format](const Progress& /*progress*/) {
    return QString::fromStdString(copied_text(*table, rows, format));
  };
  run(copying_, rows.size(), work,
      [](const QString& text) { QGuiApplication::clipboard()->setText(text); });
}

QString TableView::why_empty() const {
  if (!model_->rows().empty()) return {};
  if (arranging_.is_running()) return "Computing…";
  return table_->size == 0 ? table_->why_empty : "No name holds “" + order_.filter + "”.";
}

void TableView::tell_current() {
  if (!on_current) return;
  if (model_->rows().empty()) return on_current(model_->table(), std::nullopt);
  on_current(model_->table(), model_->rows()[std::max(0, currentIndex().row())]);
}

void TableView::currentChanged(const QModelIndex& current, const QModelIndex& previous) {
  QTableView::currentChanged(current, previous);
  if (!current.isValid()) return;
  current_name_ = model_->table()->full_name(model_->rows()[current.row()]);
  tell_current();
}

void TableView::contextMenuEvent(QContextMenuEvent* event) {
  auto* menu = new QMenu(this);
  menu->setAttribute(Qt::WA_DeleteOnClose);
  menu->addAction("Copy\tCtrl+C", this, [this] { copy(CopyFormat::tab_separated); });
  menu->addAction("Copy as Markdown", this, [this] { copy(CopyFormat::markdown); });
  menu->addAction("Select all\tCtrl+A", this, [this] { selectAll(); });
  menu->addSeparator();
  add_picture_actions(*menu, *this);
  menu->popup(event->globalPos());
}

void TableView::keyPressEvent(QKeyEvent* event) {
  const int key = event->key();
  const QModelIndex index = currentIndex();
  if (event->matches(QKeySequence::Copy)) return copy(CopyFormat::tab_separated);
  if (key == Qt::Key_Return || key == Qt::Key_Enter) return lead_to(index);
  if (key != Qt::Key_Left && key != Qt::Key_Right) return QTableView::keyPressEvent(event);
  if (!index.isValid()) return;
  const Table& table = *model_->table();
  const std::size_t row = model_->rows()[index.row()];
  if (table.has_children(row) && order_.is_folded(table, row) == (key == Qt::Key_Right)) {
    toggle_fold(index);
  }
}

void TableView::mousePressEvent(QMouseEvent* event) {
  QTableView::mousePressEvent(event);
  const QModelIndex index = indexAt(event->pos());
  if (!index.isValid() || event->button() != Qt::LeftButton || event->modifiers()) return;
  const int x = event->pos().x() - columnViewportPosition(0);
  if (is_on_fold_mark(*model_->table(), model_->rows()[index.row()], x)) return toggle_fold(index);
  lead_to(index);
}

void TableView::mouseDoubleClickEvent(QMouseEvent* event) {
  mousePressEvent(event);
}

void TableView::paintEvent(QPaintEvent* event) {
  QTableView::paintEvent(event);
  if (!model_->rows().empty()) return;
  QPainter painter(viewport());
  painter.setPen(theme().faint_text);
  painter.drawText(viewport()->rect().adjusted(16, 0, -16, 0), Qt::AlignCenter | Qt::TextWordWrap,
                   why_empty());
}

void TableView::resizeEvent(QResizeEvent* event) {
  QTableView::resizeEvent(event);
  fit_columns();
}

}  // namespace kernscope::viewer
