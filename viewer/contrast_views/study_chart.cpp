#include <QPainter>

#include "base/text.hpp"
#include "base/theme.hpp"
#include "contrast/wording.hpp"
#include "contrast_views/study_charts.hpp"
#include "support/units.hpp"

namespace kernscope::viewer {

std::string title_of(const sweep::Outcome& outcome, const sweep::Column& column) {
  return column.variant + (outcome.gpus.size() > 1 ? " on " + column.gpu : "");
}

StudyChart::StudyChart(std::shared_ptr<const sweep::Outcome> outcome)
    : outcome_(std::move(outcome)) {
  for (const sweep::Column& column : outcome_->columns) {
    if (!column.is_baseline) variants_.push_back(&column);
  }
}

// By position and not by name, since `v1` and `v2` must differ.
QColor StudyChart::colour_of_variant(std::size_t variant) {
  constexpr QRgb others[] = {0xe69f00, 0x009e73, 0xcc79a7, 0x8fd3e8, 0xd55e00, 0x7b68c4};
  const std::size_t turn = variant % (std::size(others) + 1);
  return turn == 0 ? theme().kernel : QColor(others[turn - 1]);
}

void StudyChart::draw_marker(QPainter& painter, QPointF centre, std::size_t variant) {
  const QPolygonF shapes[] = {{},
                              QPolygonF(QRectF(-4, -4, 8, 8)),
                              QList<QPointF>{{0, -5.5}, {5.5, 4}, {-5.5, 4}},
                              QList<QPointF>{{0, -6}, {5, 0}, {0, 6}, {-5, 0}}};
  const QPolygonF& shape = shapes[variant % std::size(shapes)];
  painter.save();
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(QPen(theme().surface, 0.8));
  painter.setBrush(colour_of_variant(variant));
  if (shape.isEmpty()) painter.drawEllipse(centre, 4.7, 4.7);
  painter.drawPolygon(shape.translated(centre));
  painter.restore();
}

QString StudyChart::speedup_tick(double speedup) {
  return number_tick(speedup) + 'x';
}

Axis StudyChart::speedup_axis(double from, double to) const {
  Axis axis{1, 1, true, from, to};
  for (const sweep::Column* column : variants_) {
    if (column->min_speedup > 0) axis.low = std::min(axis.low, *column->min_speedup);
    axis.high = std::max(axis.high, column->max_speedup.value_or(1));
  }
  axis.high = std::max(axis.high, 1.2);  // Else a trifle would fill the chart.
  return axis;
}

int StudyChart::legend_height() const {
  const int lines = static_cast<int>(variants_.size()) + (outcome_->simulated ? 1 : 0);
  return 8 + lines * (fontMetrics().height() + 2);
}

void StudyChart::draw_legend(QPainter& painter,
                             const std::function<QString(std::size_t)>& remark) const {
  QRect row(26, 5, width() - 32, fontMetrics().height() + 2);
  for (std::size_t variant = 0; variant < variants_.size(); ++variant) {
    draw_marker(painter, {15, QRectF(row).center().y()}, variant);
    const QString name = fontMetrics().elidedText(plain(title_of(*outcome_, *variants_[variant])),
                                                  Qt::ElideMiddle, row.width() / 2);
    painter.setPen(theme().text);
    draw_elided(painter, row, name);
    painter.setPen(theme().faint_text);
    draw_elided(painter, row.adjusted(fontMetrics().horizontalAdvance(name) + 10, 0, 0, 0),
                remark(variant));
    row.translate(0, row.height());
  }
  // An exported chart must say so too.
  painter.setPen(theme().warning);
  if (outcome_->simulated) draw_elided(painter, row, "on the simulated GPU");
}

QString StudyChart::describe_cell(std::size_t variant, std::size_t input) const {
  const sweep::Cell& cell = variants_[variant]->cells[input];
  QStringList lines{plain(outcome_->inputs[input].name),
                    plain(title_of(*outcome_, *variants_[variant]))};
  if (cell.speedup) {
    lines.back() += ": " + plain(contrast::speedup_text(cell.speedup)).trimmed() + ", " +
                    plain(name_of(cell.verdict));
  }
  if (cell.median_ns) {
    lines += duration(std::llround(*cell.median_ns)) + ", the median of " +
             plain(count_of(static_cast<std::int64_t>(cell.runs), "run"));
  }
  return lines.join('\n');
}

QString StudyChart::why_no_speedups() const {
  if (outcome_->columns.empty()) return "No run of this study has worked.";
  if (variants_.empty()) return "This study has one variant, and so no speed-ups.";
  const auto has_some = [](const sweep::Column* column) { return column->max_speedup.has_value(); };
  return std::ranges::any_of(variants_, has_some) ? "" : "No input has a speed-up.";
}

}  // namespace kernscope::viewer
