#include "tracks/canvas.hpp"

#include <QPainter>

#include "base/text.hpp"
#include "base/theme.hpp"
#include "report/table.hpp"
#include "report/wording.hpp"
#include "support/units.hpp"
#include "tracks/overlays.hpp"
#include "tracks/ruler.hpp"

namespace kernscope::viewer {
namespace {

constexpr int margin = 8, indent = 14, pin_width = 20;

class CanvasPainter {
 public:
  CanvasPainter(Canvas& canvas, Frame& frame) : canvas_(canvas), frame_(frame) {}

  void paint() {
    const Ruler ruler = ruler_for(frame_.scale, canvas_.viewport.run().start,
                                  painter_.fontMetrics().horizontalAdvance("+0,000 ms") + 24);
    const std::vector<Line> lines = canvas_.layout.visible_lines();
    // Pinned lines come first, and those that scroll pass under them.
    painter_.setClipRect(across(areas_.lanes));
    for (auto line = lines.rbegin(); line != lines.rend(); ++line) {
      line->is_heading() ? paint_heading(*line) : paint_row(*line);
    }
    if (canvas_.layout.pinned_bottom() > areas_.lanes.top()) {
      painter_.fillRect(0, canvas_.layout.pinned_bottom() - 1, right(), 2, theme().faint_text);
    }
    painter_.setClipping(false);
    paint_uncaptured(frame_, areas_.lanes);
    paint_overview();
    paint_ruler(ruler);
    paint_legend();
    paint_picks();
  }

 private:
  int right() const { return areas_.lanes.left() + areas_.lanes.width(); }
  QRect across(const QRect& area) const { return {0, area.top(), right(), area.height()}; }

  void write(const QRect& area, const QString& text, const QColor& colour,
             Qt::Alignment side = Qt::AlignLeft) {
    painter_.setPen(colour);
    painter_.drawText(area, static_cast<int>(side | Qt::AlignVCenter),
                      painter_.fontMetrics().elidedText(text, Qt::ElideMiddle, area.width()));
  }

  void paint_fold_mark(QPointF centre, bool is_folded) {
    const QPolygonF mark =
        is_folded ? QPolygonF{{-2, -4}, {3, 0}, {-2, 4}} : QPolygonF{{-4, -2}, {4, -2}, {0, 3}};
    painter_.setRenderHint(QPainter::Antialiasing);
    painter_.setPen(Qt::NoPen);
    painter_.setBrush(theme().faint_text);
    painter_.drawPolygon(mark.translated(centre));
    painter_.setRenderHint(QPainter::Antialiasing, false);
  }

  void paint_heading(const Line& line) {
    const timeline::Group& group = frame_.timeline.groups()[line.group];
    const QRect area(0, line.top, right(), line.height);
    painter_.fillRect(area, group.depth == 0 ? theme().window : theme().band);
    painter_.fillRect(0, line.top, right(), 1, theme().line);
    const int left = margin + group.depth * indent;
    paint_fold_mark({left + 4.0, QRectF(area).center().y()}, line.is_folded);
    const QFont usual = painter_.font();
    QFont font = usual;
    font.setBold(group.depth == 0);
    painter_.setFont(font);
    write(area.adjusted(left + indent, 0, -margin, 0), plain(group.name), theme().text);
    painter_.setFont(usual);
  }

  void paint_row(const Line& line) {
    const QColor background = theme().surface;
    const Layout& layout = canvas_.layout;
    painter_.fillRect(0, line.top, right(), line.height, background);
    painter_.fillRect(0, line.top, right(), 1, mixed(background, theme().line, 0.45));
    painter_.fillRect(areas_.names_width - 1, line.top, 1, line.height, theme().line);
    for (std::int32_t level = 0; level < line.levels; ++level) {
      const int top = layout.level_top(line, level);
      const int height =
          line.levels == 1 ? line.height - 2 * (top - line.top) : layout.level_height();
      if (top + height < areas_.lanes.top() || top > areas_.lanes.bottom()) continue;
      canvas_.lane_painter.paint(frame_, line.row, level, top, height - 1, background.rgb());
    }
    paint_row_name(line);
  }

  void paint_row_name(const Line& line) {
    const timeline::Group& group = frame_.timeline.groups()[line.group];
    const timeline::Row& row = frame_.timeline.rows()[line.row];
    const int left = line.is_pinned ? margin + indent : margin + (group.depth + 1) * indent + 4;
    const QRect pin = canvas_.pin_area(line);
    const bool is_pointed_at = canvas_.pointer && canvas_.pointer->x() < areas_.names_width &&
                               line.top <= canvas_.pointer->y() &&
                               canvas_.pointer->y() < line.bottom();
    const bool has_pin = line.is_pinned || is_pointed_at;
    const QRect area(left, pin.top(), (has_pin ? pin.left() : pin.right()) - left - 2,
                     pin.height());
    if (row.levels > 1) paint_fold_mark({left - 9.0, QRectF(area).center().y()}, line.is_folded);
    write(area, plain(line.is_pinned ? group.name + ": " + row.name : row.name), theme().text);
    if (line.levels > 1 && line.levels < row.levels) {
      write(area.translated(0, (line.levels - 1) * canvas_.layout.level_height()),
            plain(count_of(row.levels - line.levels, "more level")), theme().faint_text);
    }
    if (has_pin) paint_pin(QRectF(pin).center(), line.is_pinned);
  }

  void paint_pin(QPointF centre, bool is_pinned) {
    const QColor colour = is_pinned ? theme().accent : theme().faint_text;
    painter_.setRenderHint(QPainter::Antialiasing);
    painter_.setPen(QPen(colour, 1.3));
    painter_.setBrush(is_pinned ? QBrush(colour) : Qt::NoBrush);
    painter_.drawPolygon(
        QPolygonF{{-2, -5}, {2, -5}, {2, -1}, {4, 2}, {-4, 2}, {-2, -1}}.translated(centre));
    painter_.drawLine(centre + QPointF(0, 2), centre + QPointF(0, 6));
    painter_.setRenderHint(QPainter::Antialiasing, false);
  }

  // The whole run by its first row, which is a GPU's utilisation if one worked.
  void paint_overview() {
    const QRect& area = areas_.overview;
    const model::Window run = canvas_.viewport.run();
    painter_.fillRect(across(area), theme().window);
    painter_.fillRect(area, theme().surface);
    write(QRect(margin, area.top(), areas_.names_width - 2 * margin, area.height()),
          "Whole run, " + duration(run.end - run.start), theme().faint_text);
    Frame whole{painter_, frame_.timeline, canvas_.overview_scale(), frame_.pixel_ratio,
                frame_.deadline};
    if (const auto& groups = frame_.timeline.groups();
        !groups.empty() && groups[0].is_device && !groups[0].rows.empty()) {
      canvas_.lane_painter.paint(whole, groups[0].rows[0], 0, area.top() + 3, area.height() - 4,
                                 theme().surface.rgb());
      frame_.unread.insert(frame_.unread.end(), whole.unread.begin(), whole.unread.end());
    }
    const int from = qRound(whole.scale.near_x_of(frame_.scale.window.start, 0));
    const int to = qRound(whole.scale.near_x_of(frame_.scale.window.end, 0));
    const QRect shown(std::min(from, right() - 3), area.top() + 1, std::max(to - from, 3) - 1,
                      area.height() - 3);
    painter_.fillRect(area, translucent(theme().surface, 0.45));
    painter_.setPen(theme().text);
    painter_.setBrush(translucent(theme().accent, 0.15));
    painter_.drawRect(shown);
    painter_.fillRect(0, area.bottom(), right(), 1, theme().line);
  }

  void paint_ruler(const Ruler& ruler) {
    const QRect& area = areas_.ruler;
    painter_.fillRect(across(area), theme().window);
    painter_.fillRect(0, area.bottom(), right(), 1, theme().line);
    write(QRect(margin, area.top(), areas_.names_width - 2 * margin, area.height()), ruler.base,
          theme().text, Qt::AlignRight);
    painter_.setPen(theme().faint_text);
    for (const Ruler::Tick& tick : ruler.ticks) {
      const int x = qRound(frame_.scale.x_of(tick.time));
      painter_.fillRect(x, area.center().y(), 1, area.height() / 2, theme().faint_text);
      const QRect room(x + 4, area.top(), right() - x - 4, area.height());
      if (painter_.fontMetrics().horizontalAdvance(tick.text) > room.width()) continue;
      painter_.drawText(room, Qt::AlignVCenter, tick.text);
    }
  }

  void paint_legend() {
    QRect room = across(areas_.legend);
    if (room.isEmpty()) return;
    painter_.fillRect(room, theme().window);
    painter_.fillRect(0, room.top(), right(), 1, theme().line);
    room.adjust(margin, 1, -margin, 0);
    const analysis::Gaps& idle = canvas_.idle;
    const QFontMetrics metrics = painter_.fontMetrics();
    const std::size_t gpus = frame_.timeline.summary()->devices.size();
    const QString summed = gpus > 1 ? QString(" over %1 GPUs").arg(gpus) : QString();
    const QString lead = idle.total() > 0
                             ? "Idle in view: " + duration(idle.total()) + summed + ", of which"
                             : "No GPU gaps in view";
    write(room, lead, theme().text);
    room.setLeft(std::max(areas_.names_width, room.left() + metrics.horizontalAdvance(lead) + 16));
    for (const std::size_t index : report::heaviest_rows({idle.times.begin(), idle.times.end()})) {
      const auto cause = static_cast<analysis::Cause>(index);
      const QString text = plain(std::string(report::meaning_of(cause)) + ' ' +
                                 share_text(idle[cause], idle.total()));
      const int width = 15 + metrics.horizontalAdvance(text);
      if (idle[cause] == 0 || width > room.width()) break;
      painter_.setPen(theme().of_cause(cause).darker(130));
      painter_.setBrush(theme().of_cause(cause));
      painter_.drawRect(room.left(), room.center().y() - 4, 9, 9);
      write(room.adjusted(15, 0, 2, 0), text, theme().text);
      room.setLeft(room.left() + width + 16);
    }
  }

  void paint_picks() {
    if (const auto range = canvas_.dragged ? canvas_.dragged : canvas_.session.range()) {
      paint_range(frame_, areas_.lanes, *range, canvas_.measure);
    }
    if (const auto& item = canvas_.session.selection()) {
      paint_selection(frame_, canvas_.layout, areas_.lanes, *item, canvas_.session.details());
    }
  }

  Canvas& canvas_;
  Frame& frame_;
  QPainter& painter_ = frame_.painter;
  const Areas& areas_ = canvas_.areas;
};

}  // namespace

Scale Canvas::overview_scale() const {
  const model::Window run = viewport.run();
  return {
      {run.start, std::max(run.end, run.start + 1)}, areas.overview.left(), areas.overview.width()};
}

QRect Canvas::pin_area(const Line& line) const {
  const int height = line.levels > 1 ? layout.level_height() + 4 : line.height;
  return {areas.names_width - pin_width - 2, line.top, pin_width, height};
}

std::vector<LaneQuery> paint_canvas(Canvas& canvas, QPainter& painter, double pixel_ratio,
                                    timeline::Deadline deadline) {
  const timeline::Timeline& timeline = *canvas.session.timeline();
  Frame frame{painter,
              timeline,
              canvas.scale(),
              pixel_ratio,
              deadline,
              canvas.matches ? &*canvas.matches : nullptr,
              canvas.shows_critical_path && timeline.summary() != nullptr};
  CanvasPainter(canvas, frame).paint();
  return std::move(frame.unread);
}

}  // namespace kernscope::viewer
