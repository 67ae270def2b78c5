#include <QPainter>

#include "base/text.hpp"
#include "base/theme.hpp"
#include "contrast/wording.hpp"
#include "contrast_views/study_charts.hpp"
#include "report/sections.hpp"

namespace kernscope::viewer {
namespace {

constexpr int inset = 14, marker_radius = 6;
constexpr std::size_t most_named_points = 120;

}  // namespace

ScatterChart::ScatterChart(std::shared_ptr<const sweep::Outcome> outcome)
    : StudyChart(std::move(outcome)) {
  setAccessibleName("Speed-up against a property");
  setMinimumSize(14 * fontMetrics().height(), legend_height() + 6 * fontMetrics().height());
}

void ScatterChart::set_property(std::size_t property) {
  property_ = property;
  update();
}

std::optional<double> ScatterChart::value_of(std::size_t input) const {
  if (property_ >= outcome_->properties.size()) return std::nullopt;
  const sweep::Properties& known = outcome_->inputs[input].properties;
  const auto found = known.find(outcome_->properties[property_]);
  return found != known.end() && std::isfinite(found->second) ? std::optional(found->second)
                                                              : std::nullopt;
}

QRect ScatterChart::plot() const {
  const int line = fontMetrics().height();
  return rect().adjusted(3 * line + 8, legend_height() + 6, -line, -2 * line - 14);
}

Axis ScatterChart::property_axis() const {
  Axis axis{HUGE_VAL, -HUGE_VAL, false, plot().left() + 0.0 + inset, plot().right() - 0.0 - inset};
  for (std::size_t input = 0; input < outcome_->inputs.size(); ++input) {
    axis.low = std::min(axis.low, value_of(input).value_or(axis.low));
    axis.high = std::max(axis.high, value_of(input).value_or(axis.high));
  }
  axis.is_logarithmic = axis.low > 0 && axis.high > 30 * axis.low;
  if (axis.low == axis.high) {
    const double room = std::max(1.0, std::abs(axis.low) / 10);
    axis.low -= room, axis.high += room;
  }
  return axis;
}

std::vector<ScatterChart::Point> ScatterChart::points() const {
  const Axis across = property_axis();
  const Axis up = speedup_axis(plot().bottom() - inset, plot().top() + inset);
  std::vector<Point> points;
  for (std::size_t input = 0; input < outcome_->inputs.size(); ++input) {
    const std::optional<double> value = value_of(input);
    for (std::size_t variant = 0; variant < variants_.size(); ++variant) {
      const double speedup = variants_[variant]->cells[input].speedup.value_or(0);
      if (value && speedup > 0)
        points.push_back({{across.at(*value), up.at(speedup)}, variant, input});
    }
  }
  return points;
}

QString ScatterChart::correlation_of(std::size_t variant) const {
  const sweep::Correlation& correlation = variants_[variant]->correlations[property_];
  if (!correlation.r) return "no r: too few inputs, or all alike";
  return "r = " + plain(contrast::correlation_text(correlation)).chopped(1) +
         (correlation.significant ? "" : ", which could be chance");
}

void ScatterChart::draw(QPainter& painter) {
  if (!why_no_speedups().isEmpty()) return draw_notice(painter, why_no_speedups());
  const std::vector<Point> shown = points();
  if (shown.empty()) {
    return draw_notice(painter, outcome_->properties.empty()
                                    ? "The inputs have no properties. Give them in a file with "
                                      "--properties, or note them in the program."
                                    : "No input with a speed-up has this property.");
  }
  draw_legend(painter, [this](std::size_t variant) { return correlation_of(variant); });
  const QRect area = plot();
  const int line = fontMetrics().height();
  const Axis across = property_axis(), up = speedup_axis(area.bottom() - inset, area.top() + inset);
  draw_y_axis(painter, area, up, speedup_tick);
  painter.fillRect(area.left(), qRound(up.at(1)), area.width(), 1, theme().faint_text);
  draw_x_axis(painter, area, across, across.ticks(3.5 * line), number_tick);
  draw_elided(
      painter, {area.left(), height() - line - 5, area.width(), line},
      plain(outcome_->properties[property_]) + (across.is_logarithmic ? " (log scale)" : ""),
      Qt::AlignCenter);
  if (shown.size() <= most_named_points) draw_names(painter, shown);
  for (const Point& point : shown) draw_marker(painter, point.place, point.variant);
}

// Each input is named once, beside one of its points, if there is room.
void ScatterChart::draw_names(QPainter& painter, const std::vector<Point>& points) const {
  std::vector<QRectF> taken;
  taken.reserve(2 * points.size());
  for (const Point& point : points) {
    taken.emplace_back(point.place - QPointF(marker_radius, marker_radius),
                       QSizeF(2 * marker_radius, 2 * marker_radius));
  }
  std::vector<bool> is_named(outcome_->inputs.size());
  painter.setPen(theme().faint_text);
  for (const Point& point : points) {
    const QString name = plain(outcome_->inputs[point.input].name);
    const QSizeF size = fontMetrics().size(Qt::TextSingleLine, name);
    for (const double left : {marker_radius + 2.0, -marker_radius - 2.0 - size.width()}) {
      const QRectF label(point.place + QPointF(left, -size.height() / 2), size);
      const auto touches = [&](const QRectF& other) { return other.intersects(label); };
      if (is_named[point.input] || !QRectF(plot()).contains(label)) continue;
      if (std::ranges::any_of(taken, touches)) continue;
      painter.fillRect(label, theme().surface);
      painter.drawText(label, Qt::TextSingleLine, name);
      taken.push_back(label);
      is_named[point.input] = true;
    }
  }
}

QString ScatterChart::describe(QPoint point) const {
  const std::vector<Point> all = points();
  const auto distance = [&](const Point& other) { return QLineF(other.place, point).length(); };
  const auto nearest = std::ranges::min_element(all, {}, distance);
  if (nearest == all.end() || distance(*nearest) > 2 * marker_radius) return {};
  return describe_cell(nearest->variant, nearest->input) + '\n' +
         plain(outcome_->properties[property_] + ' ' +
               report::noted_text(value_of(nearest->input).value_or(0)));
}

}  // namespace kernscope::viewer
