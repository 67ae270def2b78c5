#include "tracks/timeline_view.hpp"

#include <QPainter>
#include <QScrollBar>
#include <QTimerEvent>

#include "base/text.hpp"
#include "support/error.hpp"
#include "support/units.hpp"

namespace kernscope::viewer {
namespace {

constexpr int frame_ms = 16, rest_ms = 40;

}  // namespace

TimelineView::TimelineView(Session& session, QWidget* parent)
    : Chart(parent), session_(session), scroll_bar_(new QScrollBar(Qt::Vertical, this)) {
  setObjectName("timeline");
  setMouseTracking(true);
  setFocusPolicy(Qt::StrongFocus);
  connect(&session, &Session::timeline_changed, this, &TimelineView::take_timeline);
  connect(&session, &Session::selection_changed, this, qOverload<>(&QWidget::update));
  connect(&session, &Session::range_changed, this, [this] {
    if (session_.range() && !canvas_.dragged) canvas_.measure = measure_of(*session_.range(), {});
    update();
  });
  connect(&session, &Session::revealed, this, [this](const timeline::Place& place) {
    if (place.item) canvas_.layout.show(*place.item);
    arrange();
    go_to(place.window);
  });
  connect(scroll_bar_, &QScrollBar::valueChanged, this, [this](int value) {
    canvas_.layout.set_scroll(value);
    update();
  });
  for (Job* job : {&matcher_, &finder_, &idle_counter_}) {
    connect(job, &Job::failed, &session, &Session::remarked);
  }
  take_timeline();
}

void TimelineView::guarded(const std::function<void()>& work) const {
  try {
    work();
  } catch (const std::exception& error) {
    Q_EMIT session_.remarked(plain(error.what()));
  }
}

void TimelineView::take_timeline() {
  canvas_.lane_painter.forget();
  canvas_.idle_window = {};
  canvas_.matches.reset();
  finder_.cancel();
  reader_.cancel();
  just_read_.reset();
  if (const auto& timeline = session_.timeline()) {
    Viewport& viewport = canvas_.viewport;
    const model::Run& run = timeline->recording().catalog().run;
    // A view of the end of a recording that grows stays at its end.
    const model::Window before = viewport.run(), shown = viewport.target();
    const bool follows_end = run.end > before.end && shown.end >= before.end;
    viewport.set_run({run.start, run.end});
    if (!viewport.was_moved()) {
      viewport.place(timeline->working_stretch());
    } else if (follows_end) {
      viewport.shift(run.end - before.end);
    }
  }
  arrange();
  match_looks();
  Q_EMIT moved();
}

void TimelineView::arrange() {
  const int text = fontMetrics().height(), bar = scroll_bar_->sizeHint().width();
  const int names = std::min(fontMetrics().averageCharWidth() * 25, width() * 3 / 10);
  const analysis::Summary* summary = session_.summary();
  const int legend = summary != nullptr && !summary->devices.empty() ? text + 9 : 0;
  const int top = 2 * text + 16, lanes = std::max(1, height() - top - legend);
  canvas_.layout.arrange(session_.timeline().get(), {top, lanes, text});

  const int room = std::max(1, width() - names - (canvas_.layout.max_scroll() > 0 ? bar : 0));
  canvas_.areas = {names, QRect(names, 0, room, text + 8), QRect(names, text + 8, room, text + 8),
                   QRect(names, top, room, lanes), QRect(names, top + lanes, room, legend)};
  scroll_bar_->setGeometry(width() - bar, 0, bar, height());
  scroll_bar_->setVisible(canvas_.layout.max_scroll() > 0);
  const QSignalBlocker unheard(scroll_bar_);
  scroll_bar_->setRange(0, canvas_.layout.max_scroll());
  scroll_bar_->setSingleStep(canvas_.layout.level_height());
  scroll_bar_->setPageStep(lanes);
  scroll_bar_->setValue(canvas_.layout.scroll());
  is_exact_ = false;
  update();
}

void TimelineView::changeEvent(QEvent* event) {
  if (event->type() == QEvent::FontChange) {
    canvas_.lane_painter.forget();
    arrange();
  }
  Chart::changeEvent(event);
}

void TimelineView::resizeEvent(QResizeEvent* /*event*/) {
  arrange();
}

// A frame shows what is in memory, and never waits for the disk. The exception ends the chase after
// a view that is too large for the cache, or damaged.
void TimelineView::paintEvent(QPaintEvent* event) {
  if (std::exchange(just_read_, std::nullopt) != canvas_.viewport.shown()) deadline_ = {};
  Chart::paintEvent(event);
  deadline_ = timeline::no_deadline;
  if (!rest_.isActive() && canvas_.idle_window != canvas_.viewport.shown())
    rest_.start(rest_ms, this);
}

void TimelineView::draw(QPainter& painter) {
  is_exact_ = true;
  if (!session_.timeline()) return draw_notice(painter, "Reading…");
  if (session_.timeline()->rows().empty()) return draw_notice(painter, "Nothing was recorded.");
  try {
    std::vector<LaneQuery> unread = paint_canvas(canvas_, painter, devicePixelRatioF(), deadline_);
    is_exact_ = unread.empty();
    if (!is_exact_ && !reader_.is_running()) read_in_background(std::move(unread));
  } catch (const std::exception& error) {
    painter.setClipping(false);
    painter.fillRect(rect(), palette().base());
    return draw_notice(painter, "This part cannot be shown: " + plain(error.what()));
  }
  if (canvas_.layout.visible_lines().empty()) draw_notice(painter, "No track matches the filter.");
}

void TimelineView::read_in_background(std::vector<LaneQuery> lanes) {
  reader_.start(
      [timeline = session_.timeline(), lanes = std::move(lanes)](const Progress& progress) {
        try {
          read_ahead(*timeline, lanes, progress);
        } catch (const Error&) {
          // The next frame meets the same error, and shows it.
        }
        return true;
      },
      [this, window = canvas_.viewport.shown()](bool) {
        just_read_ = window;
        update();
      });
}

bool TimelineView::is_settled() const {
  return is_exact_ && !motion_.isActive() && !rest_.isActive() && !idle_counter_.is_running() &&
         !matcher_.is_running() && !finder_.is_running();
}

void TimelineView::start_moving() {
  if (motion_.isActive()) return;
  motion_.start(frame_ms, Qt::PreciseTimer, this);
  since_motion_.start();
}

void TimelineView::timerEvent(QTimerEvent* event) {
  if (event->timerId() == rest_.timerId()) return count_idle_time();
  if (event->timerId() != motion_.timerId()) return Chart::timerEvent(event);
  const double seconds = static_cast<double>(since_motion_.restart()) / 1000;
  // A stall must not turn a held key into a leap.
  for (const int key : held_keys_) apply_key(key, std::min(seconds, 0.05));
  canvas_.viewport.advance(seconds);
  if (drag_ == Drag::range) drag_to(dragged_to_);
  if (held_keys_.empty() && !canvas_.viewport.is_gliding()) motion_.stop();
  is_exact_ = false;
  update();
  Q_EMIT moved();
}

void TimelineView::count_idle_time() {
  rest_.stop();
  if (idle_counter_.is_running()) return;
  const model::Window window = canvas_.viewport.shown();
  canvas_.idle_window = window;
  if (session_.summary() == nullptr) return;
  idle_counter_.start([timeline = session_.timeline(),
                       window](const Progress&) { return timeline->gaps_in(window); },
                      [this](const analysis::Gaps& idle) {
                        canvas_.idle = idle;
                        is_exact_ = false;
                        update();
                      });
}

void TimelineView::go_to(model::Window window) {
  canvas_.viewport.go_to(window);
  start_moving();
}

void TimelineView::show_gpu_work() {
  if (session_.timeline()) go_to(session_.timeline()->working_stretch());
}

void TimelineView::go_back() {
  canvas_.viewport.back();
  start_moving();
}

void TimelineView::go_forward() {
  canvas_.viewport.forward();
  start_moving();
}

void TimelineView::set_length(Ns length) {
  const model::Window shown = canvas_.viewport.shown();
  if (shown.end - shown.start == length) return;
  canvas_.viewport.set_length(length);
  is_exact_ = false;
  update();
}

void TimelineView::place(model::Window window, Ns extent) {
  canvas_.viewport.set_least_extent(extent);
  if (!canvas_.viewport.was_moved()) canvas_.viewport.place(window);
  is_exact_ = false;
  update();
}

void TimelineView::frame_selection() {
  const auto& item = session_.selection();
  if (!item) return go_to(session_.range().value_or(canvas_.viewport.target()));
  model::Window window{item->start, item->end};
  const auto include = [&](Ns start, Ns end) {
    window = {std::min(window.start, start), std::max(window.end, end)};
  };
  const timeline::Details& details = session_.details();
  for (const auto& more : {details.work, details.whole}) {
    if (more) include(more->start, more->end);
  }
  for (const auto& link : details.links) include(link.from.start, link.to.end);
  const Ns margin = (window.end - window.start) / 4;
  session_.reveal({{window.start - margin, window.end + margin}, item});
}

// The zoom stays, unless the item would be too small to see.
void TimelineView::bring_into_view(const timeline::Item& item) {
  constexpr Ns most_per_item = 250;
  model::Window window = canvas_.viewport.target();
  const Ns shown = window.end - window.start, size = item.end - item.start;
  const Ns length = size > 0 && shown / most_per_item > size ? size * most_per_item / 10 : shown;
  session_.select(item);
  canvas_.layout.show(item);
  arrange();
  if (length != shown) {
    go_to({item.start - length / 2, item.start + length / 2});
  } else if (item.start < window.start || item.start > window.end - shown / 20) {
    canvas_.viewport.pan(
        static_cast<double>(item.start - window.start) / static_cast<double>(shown) - 0.4);
    start_moving();
  }
}

void TimelineView::step(bool forward) {
  if (!session_.selection()) return;
  guarded([&] {
    const auto next = session_.timeline()->neighbour(*session_.selection(), forward);
    if (next) bring_into_view(*next);
  });
}

bool TimelineView::clear_selection() {
  const bool had_one = session_.selection() || session_.range();
  session_.selection() ? session_.select(std::nullopt) : session_.set_range(std::nullopt);
  return had_one;
}

void TimelineView::set_critical_path(bool lit) {
  canvas_.shows_critical_path = lit;
  arrange();
}

void TimelineView::set_track_filter(const QString& text) {
  canvas_.layout.set_filter(text);
  arrange();
}

void TimelineView::set_search(const QString& text) {
  if (std::exchange(search_, text) == text) return;
  finder_.cancel();
  pending_find_.reset();
  match_looks();
}

void TimelineView::match_looks() {
  matcher_.cancel();
  if (search_.isEmpty() || !session_.timeline()) {
    canvas_.matches.reset();
    return update();
  }
  matcher_.start(
      [timeline = session_.timeline(), text = search_.toStdString()](const Progress&) {
        return timeline->looks_matching(text);
      },
      [this](std::vector<bool> matches) {
        const auto names = std::ranges::count(matches, true);
        Q_EMIT session_.remarked(
            names > 0 ? plain(count_of(names, "name")) +
                            " found. Enter goes to the next match, and Shift+Enter to the previous."
                      : "Nothing has such a name.");
        canvas_.matches = std::move(matches);
        update();
        if (pending_find_) find_next(*std::exchange(pending_find_, std::nullopt));
      });
}

void TimelineView::find_next(bool forward) {
  if (matcher_.is_running()) pending_find_ = forward;
  if (matcher_.is_running() || !canvas_.matches) return;
  const model::Window shown = canvas_.viewport.target(), run = canvas_.viewport.run();
  const timeline::Item from =
      session_.selection().value_or(timeline::Item{.start = forward ? shown.start : shown.end});
  const timeline::Item edge{.start = forward ? run.start - 1 : run.end + 1};
  finder_.start(
      [timeline = session_.timeline(), wanted = *canvas_.matches, from, edge,
       forward](const Progress& progress) {
        const auto next = timeline->find(wanted, from, forward, progress);
        return next ? next : timeline->find(wanted, edge, forward, progress);
      },
      [this](const std::optional<timeline::Item>& item) {
        if (item) return bring_into_view(*item);
        Q_EMIT session_.remarked("Nothing has such a name.");
      });
}

}  // namespace kernscope::viewer
