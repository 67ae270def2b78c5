#include "panels/iteration_chart.hpp"

#include <QKeyEvent>
#include <QPainter>

#include "base/text.hpp"
#include "base/theme.hpp"
#include "panels/iteration_layers.hpp"
#include "report/sections.hpp"
#include "support/units.hpp"

namespace kernscope::viewer {
namespace {

using timeline::IterationBar;

constexpr int margin = 10, min_pitch = 2, max_bar_width = 110;

QString count_tick(double number) {
  return plain(count_text(std::llround(number)));
}

}  // namespace

std::string numbers_of(const IterationBar& bar) {
  return count_text(bar.first) + (bar.count > 1 ? " to " + count_text(bar.last) : "");
}

IterationChart::IterationChart() {
  setMouseTracking(true);
  setFocusPolicy(Qt::StrongFocus);
  setAccessibleName("Time of each iteration");
}

void IterationChart::set_bars(Bars bars, const QString& why_empty) {
  bars_ = std::move(bars);
  why_empty_ = why_empty;
  hovered_ = picked_ = std::nullopt;
  has_frontier_ = std::ranges::any_of(bars_, [](const auto& bar) { return bar.frontier > 0; });
  const auto differs = [this](const IterationBar& bar) { return bar.blocks != bars_[0].blocks; };
  has_sizes_ = has_frontier_ || std::ranges::any_of(bars_, differs);
  update();
}

int IterationChart::legend_width() const {
  return fontMetrics().horizontalAdvance("idle: one-time set-up 100%") + swatch_room + 3 * margin;
}

QRect IterationChart::body() const {
  const int line = fontMetrics().height();
  const int left = fontMetrics().horizontalAdvance("250 ms") + margin + 6;
  return rect().adjusted(left, line / 2 + 2, -legend_width(), -line - 9);
}

QRect IterationChart::strip() const {
  QRect area = body();
  area.setHeight(has_sizes_ ? std::min(area.height() / 4, 140) : 0);
  return area;
}

QRect IterationChart::plot() const {
  return body().adjusted(0, has_sizes_ ? strip().height() + fontMetrics().height() : 0, 0, 0);
}

std::int64_t IterationChart::most_bars() const {
  return std::max(50, body().width() / min_pitch / 50 * 50);
}

QRect IterationChart::bar_area(std::size_t bar) const {
  const QRect area = body();
  const double pitch = area.width() / static_cast<double>(bars_.size());
  const int left = qRound(pitch * static_cast<double>(bar));
  const int right = qRound(pitch * static_cast<double>(bar + 1));
  return {area.left() + left, area.top(), std::max(1, right - left), area.height()};
}

std::optional<std::size_t> IterationChart::bar_at(QPoint point) const {
  for (std::size_t bar = 0; bar < bars_.size(); ++bar) {
    if (bar_area(bar).contains(point)) return bar;
  }
  return std::nullopt;
}

std::optional<double> IterationChart::size_of(const IterationBar& bar) const {
  return has_frontier_ ? bar.frontier : static_cast<double>(bar.blocks);
}

void IterationChart::draw(QPainter& painter) {
  if (bars_.empty()) return draw_notice(painter, why_empty_);
  if (plot().width() < 20 || plot().height() < 10) return;
  draw_stacks(painter);
  draw_numbers(painter);
  if (has_sizes_) draw_sizes(painter);
  draw_legend(painter);
  if (hovered_) painter.fillRect(bar_area(*hovered_), translucent(theme().text, 0.15));
  if (!picked_) return;
  painter.setPen(theme().text);
  painter.drawRect(bar_area(*picked_).adjusted(-1, -1, 0, 0));
}

void IterationChart::draw_stacks(QPainter& painter) const {
  const QRect area = plot();
  const Axis axis{0, ceiling_of(bars_), false, area.bottom() + 1.0, area.top() + 0.0};
  draw_y_axis(painter, area, axis, duration_tick);
  const int pitch = bar_area(0).width();
  const int gap = pitch > 5 ? std::max(1 + pitch / 10, pitch - max_bar_width) : 0;
  for (std::size_t bar = 0; bar < bars_.size(); ++bar) {
    const QRect column = bar_area(bar).adjusted(gap / 2, 0, gap / 2 - gap, 0);
    const Layers layers = layers_of(bars_[bar]);
    // One that is too tall is squeezed, so that its shares still show.
    const double height = std::min(height_of(bars_[bar]), axis.high);
    const double scale = share_of(height, static_cast<double>(sum_of(layers)));
    model::Ns below = 0;
    int bottom = area.bottom() + 1;
    for (std::size_t layer = 0; layer < layer_count; ++layer) {
      if (layers[layer] == 0) continue;
      below += layers[layer];
      const int top = std::min(area.bottom(), qRound(axis.at(static_cast<double>(below) * scale)));
      painter.fillRect(column.left(), top, column.width(), bottom - top, layer_colour(layer));
      bottom = top;
    }
  }
  draw_towers(painter, axis.high, gap);
}

// A bar that rises beyond the axis is broken, and says how tall it is.
void IterationChart::draw_towers(QPainter& painter, double ceiling, int gap) const {
  const QRect area = plot();
  std::vector<std::pair<double, QRect>> towers;
  QRegion taken;
  for (std::size_t bar = 0; bar < bars_.size(); ++bar) {
    if (height_of(bars_[bar]) <= ceiling) continue;
    const QRect column = bar_area(bar).adjusted(gap / 2, 0, -gap / 2, 0);
    for (const int down : {4, 9}) {
      painter.fillRect(column.left(), area.top() + down, column.width(), 2, theme().surface);
    }
    towers.emplace_back(height_of(bars_[bar]), column);
    taken += column;
  }
  std::ranges::sort(towers, std::greater(), &std::pair<double, QRect>::first);
  painter.setPen(theme().text);
  for (const auto& [height, column] : towers) {
    const QString text = "↑ " + duration(std::llround(height));
    QRect label(column.right() + 2, area.top(), fontMetrics().horizontalAdvance(text) + 4,
                fontMetrics().height());
    if (!area.contains(label) || taken.intersects(label)) label.moveRight(column.left() - 2);
    if (!area.contains(label) || taken.intersects(label)) continue;
    painter.fillRect(label, translucent(theme().surface, 0.85));
    painter.drawText(label, Qt::AlignCenter, text);
    taken += label;
  }
}

void IterationChart::draw_numbers(QPainter& painter) const {
  const Axis axis{static_cast<double>(bars_.front().first) - 0.5,
                  static_cast<double>(bars_.back().last) + 0.5, false, plot().left() + 0.0,
                  bar_area(bars_.size() - 1).right() + 0.0};
  const int spacing = fontMetrics().horizontalAdvance(count_tick(axis.high)) * 2 + margin;
  std::vector<double> ticks = axis.ticks(spacing);
  std::erase_if(ticks, [](double tick) { return whole_tick(tick).isEmpty(); });
  draw_x_axis(painter, plot(), axis, ticks, count_tick);
  const std::int64_t each = bars_.front().count;
  draw_elided(painter,
              {body().right() + 2 * margin, plot().bottom() + 5, legend_width() - 2 * margin,
               fontMetrics().height()},
              plain(each > 1 ? "← iteration, mean of " + count_text(each) : "← iteration"));
}

void IterationChart::draw_sizes(QPainter& painter) const {
  const QRect area = strip();
  double most = 1;
  for (const IterationBar& bar : bars_) most = std::max(most, size_of(bar).value_or(0));
  const Axis axis{0, most, false, area.bottom() + 0.5, area.top() + 0.0};
  QPolygonF line;
  for (std::size_t bar = 0; bar < bars_.size(); ++bar) {
    const std::optional<double> size = size_of(bars_[bar]);
    if (size) line += QPointF(QRectF(bar_area(bar)).center().x(), axis.at(std::max(0.0, *size)));
  }
  QPolygonF under = line;
  under << QPointF(line.back().x(), axis.from) << QPointF(line.front().x(), axis.from);
  painter.fillRect(area.left(), area.bottom(), area.width(), 1, theme().line);
  painter.save();
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(Qt::NoPen);
  painter.setBrush(translucent(theme().text, 0.08));
  painter.drawPolygon(under);
  painter.setPen(QPen(theme().text, 1));
  painter.drawPolyline(line);
  painter.setPen(QPen(theme().text, 4.5, Qt::SolidLine, Qt::RoundCap));
  if (bar_area(0).width() > 8) painter.drawPoints(line);
  painter.restore();

  const int text_height = fontMetrics().height();
  painter.setPen(theme().faint_text);
  painter.drawText(QRect(0, area.top() - text_height / 2, area.left() - 6, text_height),
                   Qt::AlignRight,
                   most < 1e5 ? plain(report::noted_text(most)) : number_tick(most));
  painter.setPen(theme().text);
  draw_elided(painter, {area.right() + 2 * margin, area.top(), legend_width(), area.height()},
              has_frontier_ ? "frontier size" : "largest grid, in blocks");
}

// In the order of the stack. The smallest layers give way where the chart is low.
void IterationChart::draw_legend(QPainter& painter) const {
  Layers sums{};
  for (const IterationBar& bar : bars_) {
    std::ranges::transform(sums, layers_of(bar), sums.begin(), std::plus());
  }
  const int pitch = fontMetrics().height() + 1;
  const int top = has_sizes_ ? strip().bottom() + 3 : 2, room = plot().bottom() - top;
  std::vector<std::size_t> shown = report::heaviest_rows({sums.begin(), sums.end()});
  std::erase_if(shown, [&](std::size_t layer) { return sums[layer] <= sum_of(sums) / 1000; });
  shown.resize(
      std::min<std::size_t>(shown.size(), std::max(0, room / pitch - (is_simulated ? 1 : 0))));
  std::ranges::sort(shown);
  QRect row(body().right() + 2 * margin, plot().bottom() - pitch, legend_width() - 3 * margin,
            pitch);
  for (const std::size_t layer : shown) {
    QRect area = row;
    draw_swatch(painter, area, layer_colour(layer));
    painter.setPen(theme().text);
    draw_elided(painter, area, layer_name(layer));
    painter.setPen(theme().faint_text);
    draw_elided(painter, area, plain(share_text(sums[layer], sum_of(sums))),
                Qt::AlignRight | Qt::AlignVCenter);
    row.translate(0, -pitch);
  }
  painter.setPen(theme().warning);
  if (is_simulated) draw_elided(painter, row, "on the simulated GPU");
}

QString IterationChart::describe(QPoint point) const {
  const std::optional<std::size_t> index = bar_at(point);
  if (!index) return {};
  const IterationBar& bar = bars_[*index];
  const bool is_one = bar.count == 1;
  QStringList lines{(is_one ? "Iteration " : "Iterations ") + plain(numbers_of(bar)) + ": " +
                    duration(bar.time / bar.count) + (is_one ? "" : " on average")};
  const Layers layers = layers_of(bar);
  for (std::size_t layer = layer_count; layer-- > 0;) {
    if (layers[layer] > 0) lines += layer_name(layer) + "  " + duration(layers[layer] / bar.count);
  }
  if (const std::optional<double> size = size_of(bar); size && *size > 0) {
    lines += QString(has_frontier_ ? "frontier  " : "blocks  ") + (is_one ? "" : "up to ") +
             plain(report::noted_text(*size));
  }
  if (is_one) return lines.join('\n') + "\nClick to see it.";
  return lines.join('\n') + "\nClick to see the longest, of " +
         duration(bar.longest.end - bar.longest.start) + '.';
}

void IterationChart::pick(std::size_t bar) {
  picked_ = bar;
  update();
  if (on_pick) on_pick(bars_[bar].longest);
}

void IterationChart::keyPressEvent(QKeyEvent* event) {
  if (bars_.empty()) return Chart::keyPressEvent(event);
  const std::size_t last = bars_.size() - 1;
  switch (event->key()) {
    case Qt::Key_Left: return pick(std::max<std::size_t>(1, picked_.value_or(0)) - 1);
    case Qt::Key_Right: return pick(picked_ ? std::min(*picked_ + 1, last) : 0);
    case Qt::Key_Home: return pick(0);
    case Qt::Key_End: return pick(last);
    default: Chart::keyPressEvent(event);
  }
}

void IterationChart::mouseMoveEvent(QMouseEvent* event) {
  const std::optional<std::size_t> bar = bar_at(event->pos());
  if (std::exchange(hovered_, bar) == bar) return;
  setCursor(bar ? Qt::PointingHandCursor : Qt::ArrowCursor);
  update();
}

void IterationChart::mousePressEvent(QMouseEvent* event) {
  const std::optional<std::size_t> bar = bar_at(event->pos());
  if (bar && event->button() == Qt::LeftButton) pick(*bar);
}

void IterationChart::leaveEvent(QEvent* /*event*/) {
  hovered_.reset();
  update();
}

void IterationChart::resizeEvent(QResizeEvent* /*event*/) {
  if (on_resize) on_resize();
}

}  // namespace kernscope::viewer
