#include "host/flame_chart.hpp"

#include <QMouseEvent>
#include <QPainter>

#include "base/text.hpp"
#include "base/theme.hpp"
#include "support/units.hpp"

namespace kernscope::viewer {
namespace {

using analysis::FlameNode;
using model::Activity;

constexpr int margin = 6, padding = 4;
constexpr int max_rows = 500;  // A widget cannot be much higher.

// Work is warm, as all idle time of the GPU is, and waiting is cool.
QColor colour_of(Activity activity) {
  constexpr QRgb colours[] = {0xb9a58c, 0xf0a04b, 0xc98a5e, 0xd9534f, 0xe8d35a, 0xd982b5, 0x5aa0d8,
                              0x5cc0c8, 0x9a8fdb, 0x6f5fc0, 0x58b08c, 0xa9c7e2, 0x93a1ad};
  static_assert(std::size(colours) == std::size(model::activity_names));
  return colours[static_cast<std::size_t>(activity)];
}

// "computing 62%", the greatest first.
std::vector<std::pair<Activity, QString>> shares_of(const FlameNode& node) {
  std::vector<std::pair<Activity, QString>> shares;
  for (FlameNode rest = node; rest.activities != FlameNode().activities;) {
    const Activity activity = rest.main_activity();
    const model::Ns time = std::exchange(rest.activities[static_cast<std::size_t>(activity)], 0);
    const std::string_view phrase = model::phrase_for(activity);
    shares.emplace_back(activity, plain(phrase.empty() ? "not known" : phrase) + " " +
                                      plain(share_text(time, node.time)));
  }
  return shares;
}

}  // namespace

FlameChart::FlameChart(QWidget* parent) : Chart(parent) {
  setMouseTracking(true);
  setFocusPolicy(Qt::ClickFocus);
}

void FlameChart::show_flame(Flame flame) {
  flame_ = std::move(flame);
  notice_.clear();
  zoomed_ = 0;
  hovered_.reset();
  // The callers that all stacks share would fill a low panel, and tell nothing.
  folded_ = 0;
  for (const FlameNode& node : flame_.nodes) {
    if (node.time < flame_.nodes[0].time) break;
    if (flame_.code->frames[node.frame].is_users) folded_ = node.depth - 1;
  }
  int rows = 0;
  for (const FlameNode& node : flame_.nodes) rows = std::max(rows, node.depth - folded_ + 2);
  setMinimumHeight(std::min(rows, max_rows) * row_height() + 2 * margin);
  update();
}

void FlameChart::show_notice(const QString& text) {
  show_flame({});
  notice_ = text;
}

int FlameChart::row_height() const {
  return fontMetrics().height() + padding;
}

QRectF FlameChart::box_of(std::size_t index) const {
  const FlameNode &node = flame_.nodes[index], &zoomed = flame_.nodes[zoomed_];
  const model::Ns start = std::max<model::Ns>(node.offset - zoomed.offset, 0);
  const model::Ns end = std::min(node.offset + node.time - zoomed.offset, zoomed.time);
  const int row = node.depth == 0 ? 1 : node.depth - folded_ + 1;
  if (start >= end || (node.depth > 0 && node.depth <= folded_)) return {};
  const double scale = (width() - 2.0 * margin) / static_cast<double>(zoomed.time);
  return {margin + static_cast<double>(start) * scale,
          margin + static_cast<double>(row * row_height()),
          static_cast<double>(end - start) * scale, row_height() - 1.0};
}

std::optional<std::size_t> FlameChart::node_at(QPoint point) const {
  for (std::size_t index = 0; index < flame_.nodes.size(); ++index) {
    if (box_of(index).contains(point)) return index;
  }
  return std::nullopt;
}

QString FlameChart::label_of(const FlameNode& node) const {
  if (node.depth > 0) return plain(text_of(flame_.code->frames[node.frame]));
  return folded_ == 0 ? flame_.title
                      : flame_.title + ", under " + plain(count_of(folded_, "caller"));
}

void FlameChart::draw(QPainter& painter) {
  if (flame_.nodes.empty()) return draw_notice(painter, notice_);
  draw_legend(painter);
  for (std::size_t index = 0; index < flame_.nodes.size(); ++index) draw_node(painter, index);
}

void FlameChart::draw_legend(QPainter& painter) const {
  const int side = fontMetrics().ascent() - 2;
  int left = margin;
  for (const auto& [activity, text] : shares_of(flame_.nodes[zoomed_])) {
    const int text_width = fontMetrics().horizontalAdvance(text);
    if (left + side + padding + text_width > width()) break;
    painter.fillRect(left, margin + (row_height() - padding - side) / 2, side, side,
                     colour_of(activity));
    left += side + padding;
    painter.drawText(left, margin + fontMetrics().ascent(), text);
    left += text_width + 4 * padding;
  }
}

// Libraries' frames are paler than the user's, and so is what lies above the zoom.
void FlameChart::draw_node(QPainter& painter, std::size_t index) const {
  const QRectF box = box_of(index).adjusted(0, 0, -1, 0);
  if (box.width() <= 0) return;
  const FlameNode& node = flame_.nodes[index];
  const analysis::HostCode::Frame& frame = flame_.code->frames[node.frame];
  const bool stands_out =
      (frame.is_users || frame.is_operator) && node.depth >= flame_.nodes[zoomed_].depth;
  const QColor colour = node.depth == 0 ? theme().line
                                        : mixed(colour_of(node.main_activity()), theme().surface,
                                                stands_out ? 0 : 0.5);
  painter.fillRect(box, colour);
  if (hovered_ == index) {
    painter.setPen(theme().text);
    painter.drawRect(box.adjusted(0, 0, -1, -1));
  }
  const QRectF room = box.adjusted(padding, 0, -padding, 0);
  if (room.width() < 3 * fontMetrics().averageCharWidth()) return;
  const QString text = label_of(node) + "  " + duration(node.time);
  painter.setPen(Theme::ink_on(colour));
  painter.drawText(room, Qt::AlignVCenter | Qt::TextSingleLine,
                   fontMetrics().elidedText(text, Qt::ElideRight, static_cast<int>(room.width())));
}

QString FlameChart::describe(QPoint point) const {
  const std::optional<std::size_t> index = node_at(point);
  if (!index) return {};
  const FlameNode& node = flame_.nodes[*index];
  QStringList lines{label_of(node)};
  if (const std::string& file = flame_.code->frames[node.frame].file;
      file.find('/') != std::string::npos) {
    lines += plain(file);
  }
  lines +=
      duration(node.time) + ", " + plain(share_text(node.time, flame_.nodes[0].time)) + " of all";
  for (const auto& [activity, text] : shares_of(node)) {
    if (activity != Activity::unspecified) lines += text;
  }
  for (int caller = 1; node.depth == 0 && caller <= folded_; ++caller) {
    lines += label_of(flame_.nodes[caller]);
  }
  return lines.join('\n');
}

void FlameChart::mousePressEvent(QMouseEvent* event) {
  if (event->button() != Qt::LeftButton) return;
  zoomed_ = node_at(event->pos()).value_or(zoomed_);
  update();
}

void FlameChart::mouseMoveEvent(QMouseEvent* event) {
  hover(node_at(event->pos()));
}

void FlameChart::leaveEvent(QEvent* /*event*/) {
  hover(std::nullopt);
}

void FlameChart::hover(std::optional<std::size_t> node) {
  if (std::exchange(hovered_, node) == node) return;
  setCursor(node ? Qt::PointingHandCursor : Qt::ArrowCursor);
  update();
}

void FlameChart::keyPressEvent(QKeyEvent* event) {
  if (event->key() != Qt::Key_Escape || zoomed_ == 0) return Chart::keyPressEvent(event);
  zoomed_ = 0;
  update();
}

}  // namespace kernscope::viewer
