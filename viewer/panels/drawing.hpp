// What charts and tables have in common: axes, swatches and text that fits.
#pragma once

#include <QRect>
#include <QString>
#include <vector>

class QColor;
class QPainter;

namespace kernscope::viewer {

inline double share_of(double part, double whole) {
  return whole > 0 ? part / whole : 0;
}

/// Maps amounts to pixels. On a logarithmic one they are all positive.
struct Axis {
  double low = 0, high = 1;
  bool is_logarithmic = false;
  double from = 0, to = 1;  // The pixels of `low` and `high`.

  double at(double amount) const;

  /// Round amounts between `low` and `high`, at least about this many pixels apart.
  std::vector<double> ticks(double spacing) const;
};

using TickText = QString (*)(double amount);

// Without needless zeros: "5 us", "1.2M".
QString duration_tick(double ns);
QString number_tick(double number);
QString whole_tick(double number);  // Nothing for a fraction, which leaves that tick out.

/// Lines across the plot, with their amounts to the left of it.
void draw_y_axis(QPainter& painter, const QRect& plot, const Axis& axis, TickText text_of);

/// Marks and their amounts below the plot. Those that would touch are left out.
void draw_x_axis(QPainter& painter, const QRect& plot, const Axis& axis,
                 const std::vector<double>& ticks, TickText text_of);

inline constexpr int swatch_room = 15;

/// At the left of the area, which then starts after it.
void draw_swatch(QPainter& painter, QRect& area, const QColor& colour);

void draw_elided(QPainter& painter, const QRect& area, const QString& text,
                 Qt::Alignment alignment = Qt::AlignLeft | Qt::AlignVCenter,
                 Qt::TextElideMode mode = Qt::ElideRight);

}  // namespace kernscope::viewer
