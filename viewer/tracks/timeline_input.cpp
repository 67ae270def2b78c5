#include <QApplication>
#include <QLineEdit>
#include <QMenu>
#include <QScrollBar>
#include <QWheelEvent>

#include "base/text.hpp"
#include "support/units.hpp"
#include "tracks/timeline_view.hpp"

namespace kernscope::viewer {
namespace {

using timeline::RowKind;

constexpr double zoom_per_notch = 0.72, widths_per_notch = 0.12;
constexpr double tap_seconds = 0.08;  // What one press of a key does, as time held.
constexpr int reach = 2;              // Pixels by which a click may miss.

bool has_pieces(const timeline::Row& row) {
  return row.kind != RowKind::utilisation && row.kind != RowKind::memory;
}

bool is_motion_key(int key) {
  return key == Qt::Key_W || key == Qt::Key_A || key == Qt::Key_S || key == Qt::Key_D;
}

QString amount_at(const timeline::Timeline& timeline, timeline::RowId row, model::Window window) {
  const timeline::View view{window.start, std::max(window.end, window.start + 1), 1};
  if (timeline.rows()[row].kind == RowKind::memory) {
    std::vector<std::int64_t> bytes;
    timeline.amounts(row, view, timeline::no_deadline, bytes);
    return bytes.front() > 0 ? plain(size_text(bytes.front())) : "nothing held";
  }
  std::vector<float> shares;
  timeline.shares(row, view, timeline::no_deadline, shares);
  return "busy " + plain(share_text(qRound(shares.front() * 10'000), 10'000));
}

}  // namespace

std::optional<timeline::Item> TimelineView::item_at(QPoint point) const {
  const std::optional<Line> line = canvas_.layout.line_at(point.y());
  if (!line || line->is_heading() || !canvas_.areas.lanes.contains(point) ||
      !has_pieces(session_.timeline()->rows()[line->row])) {
    return std::nullopt;
  }
  const Scale scale = canvas_.scale();
  const std::int32_t level = *canvas_.layout.level_at(*line, point.y());
  std::optional<timeline::Item> item;
  for (const int slack : {0, reach}) {
    const model::Window window{scale.time_at(point.x() - slack),
                               scale.time_at(point.x() + 1 + slack)};
    if (!item) guarded([&] { item = session_.timeline()->item_at(line->row, level, window); });
  }
  return item;
}

QString TimelineView::describe(QPoint point) const {
  const std::optional<Line> line = canvas_.layout.line_at(point.y());
  if (!line || drag_ != Drag::none) return {};
  const timeline::Timeline& timeline = *session_.timeline();
  const std::string& group = timeline.groups()[line->group].name;
  if (line->is_heading()) return plain(group);
  const timeline::Row& row = timeline.rows()[line->row];
  if (point.x() < canvas_.areas.names_width) return plain(group + ": " + row.name);
  QString text;
  guarded([&] {
    const Scale scale = canvas_.scale();
    if (!has_pieces(row)) {
      text =
          amount_at(timeline, line->row, {scale.time_at(point.x()), scale.time_at(point.x() + 1)});
    } else if (const auto item = item_at(point)) {
      const timeline::Details details = timeline.details(*item);
      text = plain(details.title) + '\n' + duration(item->end - item->start);
    }
  });
  return text;
}

// "4.20 ms, 312 in stream 7, 74,286 a second".
QString TimelineView::measure_of(model::Window range, std::optional<QPoint> on) const {
  const Ns length = range.end - range.start;
  QString text = duration(length, 4);
  const std::optional<Line> line = on ? canvas_.layout.line_at(on->y()) : std::nullopt;
  if (!line || line->is_heading() || length <= 0) return text;
  const timeline::Timeline& timeline = *session_.timeline();
  guarded([&] {
    const timeline::Row& row = timeline.rows()[line->row];
    if (!has_pieces(row)) {
      text += ", " + amount_at(timeline, line->row, range);
      return;
    }
    if (row.kind == RowKind::gaps) {
      const bool has_several = timeline.summary()->devices.size() > 1;
      text += (has_several ? ", all GPUs idle for " : ", idle for ") +
              duration(timeline.gaps_in(range).total());
      return;
    }
    std::vector<timeline::Piece> pieces;
    timeline.pieces(line->row, *canvas_.layout.level_at(*line, on->y()),
                    {range.start, range.end, 2048}, timeline::no_deadline, pieces);
    std::int64_t count = 0;
    bool is_exact = true;
    for (const timeline::Piece& piece : pieces) {
      count += piece.count;
      is_exact &= piece.count == 1 || (range.start <= piece.start && piece.end <= range.end);
    }
    const double rate = static_cast<double>(count) * 1e9 / static_cast<double>(length);
    text +=
        plain((is_exact ? ", " : ", about ") + count_text(count) + " in " + row.name.substr(0, 40));
    if (rate >= 1) text += plain(", " + count_text(std::llround(rate)) + " a second");
  });
  return text;
}

void TimelineView::extend_menu(QMenu& menu, QPoint point) {
  if (const auto range = session_.range()) {
    menu.addAction("Zoom to the range", this, [this, range] { go_to(*range); });
    menu.addAction("Clear the range", this, [this] { session_.set_range(std::nullopt); });
  }
  if (const auto item = item_at(point)) {
    menu.addAction("Limit the tables to this", this, [this, item] {
      session_.set_range(model::Window{item->start, item->end});
    });
  }
  const std::optional<Line> line = canvas_.layout.line_at(point.y());
  if (!line || line->is_heading()) return;
  // A recording that grows may bring a new timeline while the menu is open.
  connect(&session_, &Session::timeline_changed, &menu, &QMenu::close);
  menu.addAction(line->is_pinned ? "Unpin this track" : "Pin this track", this, [this, line] {
    canvas_.layout.toggle_pin(line->row);
    arrange();
  });
}

double TimelineView::anchor() const {
  const QRect& lanes = canvas_.areas.lanes;
  if (!canvas_.pointer) return 0.5;
  return std::clamp(static_cast<double>(canvas_.pointer->x() - lanes.left()) / lanes.width(), 0.0,
                    1.0);
}

void TimelineView::wheelEvent(QWheelEvent* event) {
  canvas_.pointer = event->position().toPoint();
  const QPointF notches = QPointF(event->angleDelta()) / QWheelEvent::DefaultDeltasPerStep;
  const bool is_on_names = canvas_.pointer->x() < canvas_.areas.names_width;
  const bool is_sideways = std::abs(notches.x()) > std::abs(notches.y());
  const double turn = is_sideways ? notches.x() : notches.y();
  if (event->modifiers() & Qt::AltModifier || (is_on_names && !event->modifiers())) {
    scroll_bar_->setValue(scroll_bar_->value() - qRound(turn * 3 * scroll_bar_->singleStep()));
    return;
  }
  if (is_sideways || event->modifiers() & Qt::ShiftModifier) {
    canvas_.viewport.pan(-turn * widths_per_notch);
  } else {
    canvas_.viewport.zoom(std::pow(zoom_per_notch, turn), anchor());
  }
  start_moving();
}

void TimelineView::mousePressEvent(QMouseEvent* event) {
  if (event->button() == Qt::BackButton) return go_back();
  if (event->button() == Qt::ForwardButton) return go_forward();
  if (event->button() == Qt::RightButton || !session_.timeline()) return;
  pressed_at_ = dragged_to_ = event->position().toPoint();
  pressed_time_ = canvas_.scale().time_at(pressed_at_.x());
  if (event->button() == Qt::MiddleButton || event->modifiers() & Qt::ShiftModifier) {
    drag_ = Drag::pan;
    setCursor(Qt::ClosedHandCursor);
  } else if (canvas_.areas.overview.contains(pressed_at_)) {
    drag_ = Drag::overview;
    drag_to(pressed_at_);
  } else {
    drag_ = Drag::click;
  }
}

void TimelineView::drag_to(QPoint point) {
  const Scale scale = canvas_.scale();
  const QPoint moved_by = point - std::exchange(dragged_to_, point);
  Viewport& viewport = canvas_.viewport;
  if (drag_ == Drag::range) {
    const Ns time = scale.time_at(std::clamp(point.x(), scale.left, scale.right()));
    canvas_.dragged = {std::min(time, pressed_time_), std::max(time, pressed_time_)};
    canvas_.measure = measure_of(*canvas_.dragged, pressed_at_);
    return update();
  }
  if (drag_ == Drag::pan) {
    viewport.pan(-static_cast<double>(moved_by.x()) / scale.width);
    scroll_bar_->setValue(scroll_bar_->value() - moved_by.y());
  } else {
    const model::Window target = viewport.target();
    const Ns from_start = canvas_.overview_scale().time_at(point.x()) - target.start;
    viewport.pan(static_cast<double>(from_start) / static_cast<double>(target.end - target.start) -
                 0.5);
  }
  viewport.arrive();
  start_moving();
}

void TimelineView::mouseMoveEvent(QMouseEvent* event) {
  const QPoint point = event->position().toPoint();
  const int names = canvas_.areas.names_width;
  const bool was_on_names = canvas_.pointer && canvas_.pointer->x() < names;
  canvas_.pointer = point;
  if (was_on_names || point.x() < names) update();
  if (drag_ == Drag::click && pressed_at_.x() >= names &&
      std::abs(point.x() - pressed_at_.x()) > 3) {
    drag_ = Drag::range;
  }
  if (drag_ != Drag::none && drag_ != Drag::click) drag_to(point);
}

void TimelineView::click_name(QPoint point) {
  const std::optional<Line> line = canvas_.layout.line_at(point.y());
  if (!line) return;
  if (!line->is_heading() && canvas_.pin_area(*line).contains(point)) {
    canvas_.layout.toggle_pin(line->row);
  } else {
    canvas_.layout.toggle_fold(*line);
  }
  arrange();
}

void TimelineView::mouseReleaseEvent(QMouseEvent* /*event*/) {
  const Drag drag = std::exchange(drag_, Drag::none);
  unsetCursor();
  if (drag == Drag::range) {
    const bool is_empty = canvas_.dragged->start == canvas_.dragged->end;
    session_.select(std::nullopt);
    session_.set_range(is_empty ? std::nullopt : canvas_.dragged);
    canvas_.dragged.reset();
    Q_EMIT session_.remarked("The tables now follow this range. F zooms to it, and Esc clears it.");
  } else if (drag == Drag::click) {
    const std::optional<Line> line = canvas_.layout.line_at(pressed_at_.y());
    const bool is_name =
        pressed_at_.x() < canvas_.areas.names_width || (line && line->is_heading());
    is_name ? click_name(pressed_at_) : session_.select(item_at(pressed_at_));
  }
}

void TimelineView::mouseDoubleClickEvent(QMouseEvent* event) {
  const auto item = session_.timeline() ? item_at(event->position().toPoint()) : std::nullopt;
  if (!item || event->button() != Qt::LeftButton) return mousePressEvent(event);
  session_.select(item);
  frame_selection();
}

// The keys act about the pointer, so they must work without a click first.
void TimelineView::enterEvent(QEnterEvent* event) {
  canvas_.pointer = event->position().toPoint();
  if (qobject_cast<QLineEdit*>(QApplication::focusWidget()) == nullptr) setFocus();
}

void TimelineView::leaveEvent(QEvent* /*event*/) {
  canvas_.pointer.reset();
  update();
}

void TimelineView::apply_key(int key, double seconds) {
  const double held = static_cast<double>(since_key_.elapsed()) / 1000;
  const double amount = seconds * std::min(1 + 1.5 * held, 4.0);
  if (key == Qt::Key_W || key == Qt::Key_S) {
    canvas_.viewport.zoom(std::exp((key == Qt::Key_W ? -3 : 3) * amount), anchor());
  } else {
    canvas_.viewport.pan((key == Qt::Key_A ? -0.9 : 0.9) * amount);
  }
}

void TimelineView::keyPressEvent(QKeyEvent* event) {
  if (event->modifiers() & (Qt::ControlModifier | Qt::AltModifier)) return event->ignore();
  const int key = event->key();
  if (is_motion_key(key)) {
    if (event->isAutoRepeat()) return;
    held_keys_.insert(key);
    since_key_.start();
    apply_key(key, tap_seconds);
  } else if (key == Qt::Key_Return || key == Qt::Key_Enter) {
    return find_next(!event->modifiers().testFlag(Qt::ShiftModifier));
  } else if (key == Qt::Key_Left || key == Qt::Key_Right) {
    canvas_.viewport.pan(key == Qt::Key_Left ? -widths_per_notch : widths_per_notch);
  } else {
    // The scroll bar knows the keys that move up and down.
    static_cast<QObject*>(scroll_bar_)->event(event);
    return;
  }
  start_moving();
}

void TimelineView::keyReleaseEvent(QKeyEvent* event) {
  if (!event->isAutoRepeat()) held_keys_.erase(event->key());
}

void TimelineView::focusOutEvent(QFocusEvent* /*event*/) {
  held_keys_.clear();
}

}  // namespace kernscope::viewer
