#pragma once

#include "base/chart.hpp"
#include "panels/drawing.hpp"
#include "panels/guide.hpp"

namespace kernscope::viewer {

/// How long the events of one row took, in the selected range. A click leads to one of a bar.
class HistogramChart : public Chart {
 public:
  explicit HistogramChart(Session& session);

  /// Computes it in the background. With no subjects it is blank.
  void show_durations(const QString& title, timeline::Subjects subjects, const QColor& colour);

  const timeline::Histogram& histogram() const { return histogram_; }
  QRect bar_area(std::size_t bin) const;  // At full height.

  void draw(QPainter& painter) override;

 protected:
  QString describe(QPoint point) const override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void leaveEvent(QEvent* event) override;

 private:
  QRect plot() const;
  Axis time_axis() const;
  std::optional<std::size_t> bin_at(QPoint point) const;
  void clear(const QString& notice);
  void draw_heading(QPainter& painter) const;
  void draw_median(QPainter& painter) const;

  Session& session_;
  Guide guide_;
  Job job_;
  QString title_, notice_;
  QColor colour_;
  timeline::Subjects subjects_;
  timeline::Histogram histogram_;
  std::optional<std::size_t> hovered_;

  // What the latest job was for.
  std::weak_ptr<const timeline::Timeline> asked_timeline_;
  model::Window asked_window_;
  timeline::Subjects asked_subjects_;
};

}  // namespace kernscope::viewer
