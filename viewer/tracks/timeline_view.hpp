#pragma once

#include <QBasicTimer>
#include <QElapsedTimer>

#include "base/chart.hpp"
#include "tracks/canvas.hpp"

class QScrollBar;

namespace kernscope::viewer {

/// The timeline of a session. timeline_input.cpp has its keys and mouse.
class TimelineView : public Chart {
  Q_OBJECT

 public:
  explicit TimelineView(Session& session, QWidget* parent = nullptr);

  Session& session() const { return session_; }
  const Canvas& canvas() const { return canvas_; }

  /// The present view has been drawn, and in full detail.
  bool is_exact() const { return is_exact_; }

  /// Nothing is gliding, coarse or still to be counted.
  bool is_settled() const;

  void go_to(model::Window window);
  void show_gpu_work();
  void show_whole_run() { go_to(canvas_.viewport.run()); }
  void go_back();
  void go_forward();

  /// Zooms to the selected item, or else to the range.
  void frame_selection();

  /// Selects the item after the selected one, or before it.
  void step(bool forward);

  /// Drops the selected item, or else the range. Returns whether there was one.
  bool clear_selection();

  // For keeping two views at one scale.
  void set_length(Ns length);
  void place(model::Window window, Ns extent);  // The window is for a view that was never moved.

  void set_critical_path(bool lit);
  void set_track_filter(const QString& text);

  /// Dims all that does not match. Empty text ends the search.
  void set_search(const QString& text);
  void find_next(bool forward);

  void draw(QPainter& painter) override;
  QSize sizeHint() const override { return {1100, 400}; }
  QSize minimumSizeHint() const override { return {360, 140}; }

 Q_SIGNALS:
  void moved();

 protected:
  QString describe(QPoint point) const override;
  void extend_menu(QMenu& menu, QPoint point) override;

  void changeEvent(QEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;
  void paintEvent(QPaintEvent* event) override;
  void timerEvent(QTimerEvent* event) override;

  void wheelEvent(QWheelEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;
  void mouseDoubleClickEvent(QMouseEvent* event) override;
  void enterEvent(QEnterEvent* event) override;
  void leaveEvent(QEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;
  void keyReleaseEvent(QKeyEvent* event) override;
  void focusOutEvent(QFocusEvent* event) override;

 private:
  enum class Drag { none, click, range, pan, overview };

  void take_timeline();
  void arrange();
  void start_moving();
  void count_idle_time();
  void read_in_background(std::vector<LaneQuery> lanes);
  void match_looks();
  void bring_into_view(const timeline::Item& item);

  /// Runs work that reads the file, and says so if that is damaged.
  void guarded(const std::function<void()>& work) const;

  std::optional<timeline::Item> item_at(QPoint point) const;
  QString measure_of(model::Window range, std::optional<QPoint> on) const;
  double anchor() const;
  void click_name(QPoint point);
  void drag_to(QPoint point);
  void apply_key(int key, double seconds);

  Session& session_;
  Canvas canvas_{session_};
  QScrollBar* scroll_bar_;
  timeline::Deadline deadline_ = timeline::no_deadline;
  bool is_exact_ = false;
  std::optional<model::Window> just_read_;

  QBasicTimer motion_, rest_;
  QElapsedTimer since_motion_, since_key_;
  std::set<int> held_keys_;
  Drag drag_ = Drag::none;
  QPoint pressed_at_, dragged_to_;
  Ns pressed_time_ = 0;

  QString search_;
  std::optional<bool> pending_find_;  // Its direction.
  Job matcher_, finder_, idle_counter_, reader_;
};

}  // namespace kernscope::viewer
