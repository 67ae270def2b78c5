#include "panels/drawing.hpp"

#include <QPainter>
#include <cmath>

#include "base/text.hpp"
#include "base/theme.hpp"

namespace kernscope::viewer {
namespace {

// The least of 1, 2, 5, 10, 20 and so on that is not below it.
double round_step(double least) {
  const double power = std::pow(10, std::floor(std::log10(least)));
  for (const double digit : {1, 2, 5}) {
    if (digit * power >= least) return digit * power;
  }
  return 10 * power;
}

std::vector<double> even_ticks(double low, double high, double most) {
  const double step = round_step((high - low) / most);
  std::vector<double> ticks;
  for (int index = 0; index <= most + 1; ++index) {
    const double tick = (std::ceil(low / step) + index) * step;
    if (tick <= high) ticks.push_back(tick);
  }
  return ticks;
}

std::vector<double> decade_ticks(double low, double high, double most) {
  const double decades = std::log10(high) - std::log10(low);
  const int stride = static_cast<int>(std::ceil(decades / most));
  std::vector<double> digits{1};
  if (decades * 3 <= most || decades < 2) digits = {1, 2, 5};
  if (decades * 7 <= most || decades < 0.8) digits = {1, 1.5, 2, 3, 5, 7};
  std::vector<double> ticks;
  for (int power = static_cast<int>(std::log10(low)) - 1; power <= std::log10(high); ++power) {
    for (const double digit : digits) {
      const double tick = digit * std::pow(10, power);
      if (power % stride == 0 && tick >= low && tick <= high) ticks.push_back(tick);
    }
  }
  return ticks;
}

}  // namespace

double Axis::at(double amount) const {
  const auto scaled = [this](double value) { return is_logarithmic ? std::log(value) : value; };
  return from + (to - from) * (scaled(amount) - scaled(low)) / (scaled(high) - scaled(low));
}

std::vector<double> Axis::ticks(double spacing) const {
  if (!(high > low) || !std::isfinite(high - low)) return {};
  const double most = std::max(2.0, std::abs(to - from) / spacing);
  return (is_logarithmic && high > low * 3 ? decade_ticks : even_ticks)(low, high, most);
}

QString duration_tick(double ns) {
  if (ns == 0) return "0";
  if (ns != std::floor(ns) && ns < 1000) return {};
  const QString text = duration(std::llround(ns), 6);
  const qsizetype space = text.indexOf(' ');
  return QString::number(text.left(space).remove(',').toDouble()) + text.mid(space);
}

QString number_tick(double number) {
  constexpr const char* prefixes[] = {"", "k", "M", "G", "T"};
  std::size_t prefix = 0;
  for (; std::abs(number) >= 1000 && prefix + 1 < std::size(prefixes); ++prefix) number /= 1000;
  return QString::number(number, 'g', 4) + prefixes[prefix];
}

QString whole_tick(double number) {
  return number == std::floor(number) ? number_tick(number) : QString();
}

void draw_y_axis(QPainter& painter, const QRect& plot, const Axis& axis, TickText text_of) {
  const int line = painter.fontMetrics().height();
  painter.setPen(theme().faint_text);
  for (const double tick : axis.ticks(std::max(1.7 * line, plot.height() / 9.0))) {
    if (text_of(tick).isEmpty()) continue;
    const int y = qRound(axis.at(tick));
    painter.fillRect(plot.left(), y, plot.width(), 1, mixed(theme().surface, theme().line, 0.6));
    painter.drawText(QRect(0, y - line, plot.left() - 6, 2 * line),
                     Qt::AlignRight | Qt::AlignVCenter, text_of(tick));
  }
}

void draw_x_axis(QPainter& painter, const QRect& plot, const Axis& axis,
                 const std::vector<double>& ticks, TickText text_of) {
  const QFontMetrics metrics = painter.fontMetrics();
  painter.fillRect(plot.left(), plot.bottom() + 1, plot.width(), 1, theme().line);
  painter.setPen(theme().faint_text);
  int free_from = 0;
  for (const double tick : ticks) {
    const QString text = text_of(tick);
    const int x = qRound(axis.at(tick)), width = metrics.horizontalAdvance(text);
    const int left = x - width / 2;
    if (text.isEmpty() || left < free_from || left + width > painter.window().right()) continue;
    painter.fillRect(x, plot.bottom() + 1, 1, 4, theme().faint_text);
    painter.drawText(left, plot.bottom() + 5 + metrics.ascent(), text);
    free_from = left + width + 10;
  }
}

void draw_swatch(QPainter& painter, QRect& area, const QColor& colour) {
  constexpr int side = 9;
  painter.save();
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(mixed(colour, theme().text, 0.15));
  painter.setBrush(colour);
  const int top = area.top() + (area.height() - side) / 2;
  painter.drawRoundedRect(QRectF(area.left() + 0.5, top + 0.5, side - 1, side - 1), 1.5, 1.5);
  painter.restore();
  area.setLeft(area.left() + swatch_room);
}

void draw_elided(QPainter& painter, const QRect& area, const QString& text, Qt::Alignment alignment,
                 Qt::TextElideMode mode) {
  painter.drawText(area, static_cast<int>(alignment) | Qt::TextSingleLine,
                   painter.fontMetrics().elidedText(text, mode, area.width()));
}

}  // namespace kernscope::viewer
