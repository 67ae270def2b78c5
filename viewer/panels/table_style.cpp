#include "panels/table_style.hpp"

#include <QAbstractItemDelegate>
#include <QHeaderView>
#include <QPainter>
#include <numeric>

#include "base/theme.hpp"
#include "panels/drawing.hpp"

namespace kernscope::viewer {
namespace {

using Kind = Column::Kind;

constexpr int padding = 7, indent = 14, max_indented_depth = 12, sort_mark_room = 11;
constexpr int sampled_rows = 100;

int indent_of(const Table& table, std::size_t row) {
  return table.depths.empty() ? 0 : indent * (std::min(table.depth(row), max_indented_depth) + 1);
}

Qt::Alignment alignment_of(const Column& column) {
  return Qt::AlignVCenter | (column.kind == Kind::figure ? Qt::AlignRight : Qt::AlignLeft);
}

// It points down at 0 degrees, and right at -90.
void draw_chevron(QPainter& painter, QPointF centre, double degrees) {
  const QPointF points[] = {{-3.5, -1.75}, {0, 1.75}, {3.5, -1.75}};
  painter.save();
  painter.setRenderHint(QPainter::Antialiasing);
  painter.translate(centre);
  painter.rotate(degrees);
  painter.setPen(QPen(theme().faint_text, 1.4));
  painter.drawPolyline(points, std::size(points));
  painter.restore();
}

void draw_bars(QPainter& painter, const QRect& area, const std::vector<Column::Bar>& bars) {
  const int count = static_cast<int>(bars.size());
  const int pitch = count == 1 ? area.height() / 2 : area.height() / 3;
  int top = area.top() + (area.height() - pitch * count + 1) / 2;
  for (const auto& [share, colour] : bars) {
    const int length = std::max(1, qRound(std::min(share, 1.0) * area.width()));
    if (share > 0) painter.fillRect(area.left(), top, length, pitch - 1, colour);
    top += pitch;
  }
}

class CellPainter final : public QAbstractItemDelegate {
 public:
  CellPainter(const TableModel& model, const Order& order, QWidget* parent)
      : QAbstractItemDelegate(parent), model_(model), order_(order) {}

  QSize sizeHint(const QStyleOptionViewItem& /*option*/,
                 const QModelIndex& /*index*/) const override {
    return {};
  }

  void paint(QPainter* painter, const QStyleOptionViewItem& option,
             const QModelIndex& index) const override {
    const Table& table = *model_.table();
    const std::size_t row = model_.rows()[index.row()];
    const Column& column = table.columns[index.column()];
    const bool is_selected = option.state.testFlag(QStyle::State_Selected);
    if (is_selected) painter->fillRect(option.rect, option.palette.highlight());
    QRect area = option.rect.adjusted(padding, 0, -padding, 0);
    if (column.bars) return draw_bars(*painter, area, column.bars(row));

    QColor colour = column.colour ? column.colour(row) : QColor();
    if (column.kind == Kind::name) draw_marks(*painter, row, std::exchange(colour, {}), area);
    if (!colour.isValid()) colour = column.kind == Kind::note ? theme().faint_text : theme().text;
    QFont font = option.font;
    font.setBold(table.is_heading(row) && column.kind == Kind::name);
    painter->setFont(font);
    painter->setPen(colour);
    // Names of one template differ at their ends.
    draw_elided(*painter, area, index.data().toString(), alignment_of(column),
                column.kind == Kind::name ? Qt::ElideMiddle : Qt::ElideRight);
  }

 private:
  // They take their room from the area.
  void draw_marks(QPainter& painter, std::size_t row, const QColor& swatch, QRect& area) const {
    const Table& table = *model_.table();
    area.setLeft(area.left() + indent_of(table, row));
    if (table.has_children(row)) {
      draw_chevron(painter, {area.left() - indent + 4.5, QRectF(area).center().y()},
                   order_.is_folded(table, row) ? -90 : 0);
    }
    if (swatch.isValid()) draw_swatch(painter, area, swatch);
  }

  const TableModel& model_;
  const Order& order_;
};

class Header final : public QHeaderView {
 public:
  Header(const TableModel& model, const Order& order, QWidget* parent)
      : QHeaderView(Qt::Horizontal, parent), model_(model), order_(order) {
    setSectionsClickable(true);
    setFixedHeight(fontMetrics().height() + 8);
  }

 protected:
  void paintSection(QPainter* painter, const QRect& rect, int section) const override {
    const Column& column = model_.table()->columns[section];
    painter->fillRect(rect, theme().surface);
    painter->fillRect(rect.left(), rect.bottom(), rect.width(), 1, theme().line);
    const QString title = model_.headerData(section, Qt::Horizontal, Qt::DisplayRole).toString();
    const bool is_figure = column.kind == Kind::figure;
    QRect area = rect.adjusted(padding, 0, -padding, -1);
    const int wanted = fontMetrics().horizontalAdvance(title) + (column.swatch ? swatch_room : 0);
    const int width = std::min(wanted + 1, area.width());
    area = {is_figure ? area.right() + 1 - width : area.left(), area.top(), width, area.height()};
    if (order_.column == section) {
      const double x = is_figure ? area.left() - 7 : area.right() + 9;
      draw_chevron(*painter, {x, QRectF(area).center().y()}, order_.descending ? 0 : 180);
    }
    if (column.swatch) draw_swatch(*painter, area, column.swatch());
    painter->setPen(order_.column == section ? theme().text : theme().faint_text);
    draw_elided(*painter, area, title, alignment_of(column));
  }

 private:
  const TableModel& model_;
  const Order& order_;
};

int content_width(const TableModel& model, int section, const QFontMetrics& metrics) {
  const Table& table = *model.table();
  const Column& column = table.columns[section];
  const QString title = model.headerData(section, Qt::Horizontal, Qt::DisplayRole).toString();
  int width = metrics.horizontalAdvance(title) + (column.swatch ? swatch_room : 0) +
              sort_mark_room - padding;
  for (int row = 0; row < std::min(sampled_rows, model.rowCount()); ++row) {
    int cell = metrics.horizontalAdvance(model.index(row, section).data().toString());
    if (table.is_heading(model.rows()[row]) && section == 0) cell += cell / 5;  // It is bold.
    if (section == 0) cell += indent_of(table, model.rows()[row]) + swatch_room;
    width = std::max(width, cell);
  }
  // A figure further down may be longer than those seen.
  const bool has_unseen = column.kind == Kind::figure && model.rowCount() > sampled_rows;
  return std::max(width, has_unseen ? metrics.horizontalAdvance("8,888,888") : 0) + 2 * padding + 2;
}

}  // namespace

QAbstractItemDelegate* cell_painter(const TableModel& model, const Order& order, QWidget* parent) {
  return new CellPainter(model, order, parent);
}

QHeaderView* table_header(const TableModel& model, const Order& order, QWidget* parent) {
  return new Header(model, order, parent);
}

bool is_on_fold_mark(const Table& table, std::size_t row, int x) {
  return table.has_children(row) && x < padding + indent_of(table, row);
}

std::vector<int> column_widths(const TableModel& model, const QFontMetrics& metrics, int room) {
  const std::vector<Column>& columns = model.table()->columns;
  if (columns.empty()) return {};
  const int em = metrics.height();
  std::vector<int> widths, wanted;
  for (const Column& column : columns) {
    const int section = static_cast<int>(widths.size());
    wanted.push_back(column.bars ? 16 * em : content_width(model, section, metrics));
    const int enough = column.kind == Kind::name ? std::max(13 * em, room * 3 / 10) : 14 * em;
    const int least =
        column.bars ? std::clamp(room / 8, 5 * em, 12 * em) : std::min(wanted.back(), enough);
    widths.push_back(column.kind == Kind::figure ? wanted.back() : least);
  }
  const auto spare = [&] { return room - std::accumulate(widths.begin(), widths.end(), 0); };
  for (int minor = std::ranges::max(columns, {}, &Column::minor).minor; minor > 0; --minor) {
    for (std::size_t at = 0; at < columns.size(); ++at) {
      if (columns[at].minor == minor && spare() < 0) widths[at] = wanted[at] = 0;
    }
  }
  widths[0] += std::clamp(spare() / 2, 0, wanted[0] - widths[0]);  // Names come first.
  // Then each that wants more gets the same share of what it lacks.
  const int lack = std::accumulate(wanted.begin(), wanted.end(), 0) - (room - spare());
  const double granted = std::clamp(share_of(spare(), lack), 0.0, 1.0);
  std::size_t last_flexible = 0;
  for (std::size_t at = 0; at < columns.size(); ++at) {
    widths[at] += static_cast<int>((wanted[at] - widths[at]) * granted);
    if (widths[at] > 0 && columns[at].kind != Kind::figure) last_flexible = at;
  }
  int& stretched = widths[spare() > 0 ? last_flexible : 0];
  stretched = std::max(stretched + spare(), std::min(stretched, 6 * em));
  return widths;
}

}  // namespace kernscope::viewer
