#include <QPainter>

#include "base/text.hpp"
#include "base/theme.hpp"
#include "contrast/wording.hpp"
#include "contrast_views/study_charts.hpp"

namespace kernscope::viewer {
namespace {

constexpr int margin = 10, group_gap = 8;

QString judged_text(std::optional<double> speedup, compare::Verdict verdict) {
  return plain(contrast::speedup_text(speedup)) + '(' + plain(name_of(verdict)) + ')';
}

}  // namespace

SpeedupChart::SpeedupChart(std::shared_ptr<const sweep::Outcome> outcome)
    : StudyChart(std::move(outcome)) {
  setAccessibleName("Speed-up on each input");
  for (const sweep::Input& input : outcome_->inputs) {
    widest_name_ = std::max(widest_name_, fontMetrics().horizontalAdvance(plain(input.name)) + 2);
  }
  const int line = fontMetrics().height();
  const int group = static_cast<int>(variants_.size()) * line + group_gap;
  setMinimumSize(16 * line, legend_height() + static_cast<int>(outcome_->inputs.size()) * group +
                                2 * line + 8);
}

QRect SpeedupChart::plot() const {
  const int line = fontMetrics().height();
  QRect area = rect().adjusted(std::min(widest_name_, width() / 3) + 2 * margin,
                               legend_height() + 4, -margin, -line - 12);
  const auto tallest = std::ssize(outcome_->inputs) * (std::ssize(variants_) * 2 + 1) * line;
  area.setHeight(static_cast<int>(std::min<std::int64_t>(area.height(), tallest)));
  return area;
}

// Every label stands to the right of its bar or of the line at 1.
Axis SpeedupChart::axis() const {
  const int label = fontMetrics().horizontalAdvance("888.88x (unclear)");
  return speedup_axis(plot().left() + 4, plot().right() - label);
}

QRect SpeedupChart::row_area(std::size_t variant, std::size_t input) const {
  const QRect area = plot();
  const double group = area.height() / static_cast<double>(outcome_->inputs.size());
  const int pitch =
      std::min(static_cast<int>(group - group_gap) / static_cast<int>(variants_.size()),
               fontMetrics().height() * 3 / 2);
  const double above = (group - pitch * static_cast<double>(variants_.size())) / 2;
  const int top = area.top() + qRound(group * static_cast<double>(input) + above);
  return {area.left(), top + pitch * static_cast<int>(variant), area.width(), pitch};
}

QRect SpeedupChart::bar_area(std::size_t variant, std::size_t input) const {
  const double speedup = variants_[variant]->cells[input].speedup.value_or(0);
  if (speedup <= 0) return {};
  const QRect row = row_area(variant, input);
  const int one = qRound(axis().at(1)), end = qRound(axis().at(speedup));
  return {std::min(one, end), row.top() + 1, std::max(2, std::abs(end - one)), row.height() - 2};
}

void SpeedupChart::draw(QPainter& painter) {
  if (!why_no_speedups().isEmpty()) return draw_notice(painter, why_no_speedups());
  draw_legend(painter, [this](std::size_t variant) {
    const sweep::Column& column = *variants_[variant];
    return column.geomean_speedup
               ? "geometric mean " + judged_text(column.geomean_speedup, column.verdict)
               : "no speed-ups";
  });
  const QRect area = plot();
  for (std::size_t input = 0; input < outcome_->inputs.size(); ++input) {
    const QRect group = row_area(0, input) | row_area(variants_.size() - 1, input);
    if (input % 2 == 0) {
      painter.fillRect(0, group.top() - 3, width(), group.height() + 6, theme().band);
    }
    painter.setPen(theme().text);
    draw_elided(painter, {margin, group.top(), area.left() - 2 * margin, group.height()},
                plain(outcome_->inputs[input].name), Qt::AlignVCenter, Qt::ElideMiddle);
    for (std::size_t variant = 0; variant < variants_.size(); ++variant) {
      draw_bar(painter, variant, input);
    }
  }
  painter.fillRect(qRound(axis().at(1)), area.top(), 1, area.height(), theme().faint_text);
  draw_x_axis(painter, area, axis(), axis().ticks(3.0 * fontMetrics().height()), speedup_tick);
}

void SpeedupChart::draw_bar(QPainter& painter, std::size_t variant, std::size_t input) const {
  using compare::Verdict;
  const sweep::Cell& cell = variants_[variant]->cells[input];
  const QRect bar = bar_area(variant, input);
  const bool is_real = cell.verdict == Verdict::faster || cell.verdict == Verdict::slower;
  painter.fillRect(bar, mixed(colour_of_variant(variant), theme().surface, is_real ? 0 : 0.55));
  QRect label = row_area(variant, input);
  label.setLeft(std::max(bar.right(), qRound(axis().at(1))) + 7);
  if (bar.isEmpty()) {
    painter.setPen(theme().warning);
    return draw_elided(painter, label,
                       outcome_->inputs[input].answers_differ ? "answers differ" : "no result");
  }
  painter.setPen(is_real ? theme().text : theme().faint_text);
  draw_elided(painter, label, judged_text(cell.speedup, cell.verdict));
}

QString SpeedupChart::describe(QPoint point) const {
  for (std::size_t variant = 0; variant < variants_.size(); ++variant) {
    for (std::size_t input = 0; input < outcome_->inputs.size(); ++input) {
      const QRect row = row_area(variant, input);
      if (point.y() >= row.top() && point.y() <= row.bottom()) return describe_cell(variant, input);
    }
  }
  return {};
}

}  // namespace kernscope::viewer
