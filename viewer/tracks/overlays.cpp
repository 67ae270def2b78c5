#include "tracks/overlays.hpp"

#include <QPainter>

#include "base/text.hpp"
#include "base/theme.hpp"

namespace kernscope::viewer {
namespace {

QRectF band_of(model::Window window, const Scale& scale, const QRect& lanes) {
  return {QPointF(scale.near_x_of(window.start), lanes.top()),
          QPointF(scale.near_x_of(window.end), lanes.top() + lanes.height())};
}

bool is_in_view(model::Window window, const Scale& scale) {
  return window.end >= scale.window.start && window.start <= scale.window.end;
}

// A bar with a stop at each end, and its text on it or, if that is too wide, beside it.
void paint_measure(const Frame& frame, model::Window window, double y, const QString& text,
                   const QColor& colour) {
  if (!is_in_view(window, frame.scale)) return;
  QPainter& painter = frame.painter;
  const double from = frame.scale.near_x_of(window.start), to = frame.scale.near_x_of(window.end);
  const QFontMetrics metrics = painter.fontMetrics();
  QRectF plate(0, 0, metrics.horizontalAdvance(text) + 12, metrics.height() + 2);
  plate.moveCenter({(from + to) / 2, y});
  if (plate.width() + 12 > to - from) plate.moveLeft(to + 5);
  if (plate.right() > frame.scale.right()) plate.moveRight(from - 5);
  if (plate.left() < frame.scale.left) plate.moveLeft(frame.scale.left);
  const QRectF bar(from, y - 1, to - from, 2);
  painter.fillRect((bar | plate).adjusted(-4, -2, 4, 2), theme().surface);
  painter.fillRect(bar, colour);
  for (const double x : {from, to}) painter.fillRect(QRectF(x - 1, y - 6, 2, 12), colour);
  painter.setPen(Qt::NoPen);
  painter.setBrush(colour);
  painter.drawRoundedRect(plate, 3, 3);
  painter.setPen(Theme::ink_on(colour));
  painter.drawText(plate, Qt::AlignCenter, text);
}

void paint_link(const Frame& frame, const Layout& layout, const timeline::Details::Link& link) {
  const auto from = area_of(link.from, layout, frame.scale);
  const auto to = area_of(link.to, layout, frame.scale);
  if (!from || !to) return;
  // Far enough out that a line to something off the screen leaves at a true-looking angle.
  constexpr double slack = 20'000;
  const bool goes_up = to->top() < from->top();
  const QLineF line(frame.scale.near_x_of(std::min(link.from.end, link.to.start), slack),
                    goes_up ? from->top() : from->bottom(),
                    frame.scale.near_x_of(link.to.start, slack),
                    goes_up ? to->bottom() : to->top());
  QPainter& painter = frame.painter;
  painter.setPen(QPen(translucent(theme().surface, 0.7), 3.5));
  painter.drawLine(line);
  painter.setPen(QPen(theme().text, 1.5));
  painter.drawLine(line);
  QPolygonF head{line.p2()};
  for (const double turn : {155, -155}) {
    head << QLineF::fromPolar(8, line.angle() + turn).translated(line.p2()).p2();
  }
  painter.setBrush(theme().text);
  painter.drawPolygon(head);
  painter.setBrush(Qt::NoBrush);
  painter.setPen(QPen(theme().text, 1));
  for (const QRectF& end : {*from, *to}) painter.drawRect(end);
}

// What a stopwatch or a phase saw on the host, and under it how long its work went on.
void paint_work(const Frame& frame, const Layout& layout, const QRect& lanes,
                const timeline::Item& item, const QRectF& area, model::Window work) {
  QPainter& painter = frame.painter;
  const double step = painter.fontMetrics().height() + 6;
  // Under all lanes if there is room. Else above the item, as the calls below it explain it.
  const double free_top = layout.visible_lines().back().bottom();
  const double y = step / 2 + (free_top + 2 * step <= lanes.bottom() + 1 ? free_top
                               : area.top() - 2 * step >= lanes.top()    ? area.top() - 2 * step
                                                                         : area.bottom());
  const bool is_stopwatch = frame.timeline.rows()[item.row].kind == timeline::RowKind::stopwatches;
  const bool is_wrong = frame.timeline.look(item.look).tone == timeline::Look::Tone::wrong_timer;
  painter.fillRect(band_of(work, frame.scale, lanes), translucent(theme().accent, 0.13));
  paint_measure(frame, {item.start, item.end}, y,
                (is_stopwatch ? "it measured " : "on the host ") + duration(item.end - item.start),
                is_wrong ? theme().warning : theme().faint_text);
  paint_measure(frame, work, y + step, "its GPU work took " + duration(work.end - work.start),
                theme().accent);
}

}  // namespace

std::optional<QRectF> area_of(const timeline::Item& item, const Layout& layout,
                              const Scale& scale) {
  const std::optional<Line> line = layout.line_of(item.row);
  if (!line) return std::nullopt;
  const double left = scale.near_x_of(item.start), right = scale.near_x_of(item.end);
  return QRectF(left, layout.level_top(*line, item.level), std::max(1.0, right - left),
                layout.level_height() - 1);
}

void paint_selection(const Frame& frame, const Layout& layout, const QRect& lanes,
                     const timeline::Item& item, const timeline::Details& details) {
  QPainter& painter = frame.painter;
  painter.save();
  painter.setClipRect(lanes);
  painter.setRenderHint(QPainter::Antialiasing);
  if (details.whole) {
    painter.fillRect(band_of(*details.whole, frame.scale, lanes), translucent(theme().text, 0.09));
  }
  for (const auto& link : details.links) paint_link(frame, layout, link);
  if (const auto area = area_of(item, layout, frame.scale)) {
    painter.setBrush(Qt::NoBrush);
    painter.setPen(QPen(theme().text, 2));
    painter.drawRect(*area);
    if (details.work) paint_work(frame, layout, lanes, item, *area, *details.work);
  }
  painter.restore();
}

void paint_range(const Frame& frame, const QRect& lanes, model::Window range,
                 const QString& measure) {
  if (!is_in_view(range, frame.scale)) return;
  QPainter& painter = frame.painter;
  painter.save();
  painter.setClipRect(lanes);
  const QRectF band = band_of(range, frame.scale, lanes);
  painter.fillRect(band, translucent(theme().accent, 0.12));
  for (const double x : {band.left(), band.right()}) {
    painter.fillRect(QRectF(x - 0.5, band.top(), 1, band.height()), theme().accent);
  }
  painter.setRenderHint(QPainter::Antialiasing);
  paint_measure(frame, range, lanes.top() + painter.fontMetrics().height() / 2.0 + 4, measure,
                theme().accent);
  painter.restore();
}

void paint_uncaptured(const Frame& frame, const QRect& lanes) {
  const std::vector<model::Window>& windows = frame.timeline.recording().catalog().windows;
  if (windows.empty()) return;
  const model::Window view = frame.scale.window;
  const auto hatch = [&](model::Window off) {
    const QRectF band = band_of(off, frame.scale, lanes) & lanes;
    if (band.width() < 1) return;
    frame.painter.fillRect(band, QBrush(translucent(theme().faint_text, 0.35), Qt::BDiagPattern));
    const QString text = "capture was off";
    if (band.width() < frame.painter.fontMetrics().horizontalAdvance(text) + 8) return;
    frame.painter.setPen(theme().faint_text);
    frame.painter.drawText(band.adjusted(0, 4, 0, 0), Qt::AlignHCenter | Qt::AlignTop, text);
  };
  Ns from = view.start;
  for (auto on = std::ranges::lower_bound(windows, view.start, {}, &model::Window::end);
       on != windows.end() && on->start < view.end; ++on) {
    if (on->start > from) hatch({from, on->start});
    from = on->end;
  }
  if (from < view.end) hatch({from, view.end});
}

}  // namespace kernscope::viewer
