#pragma once

#include "base/chart.hpp"
#include "panels/drawing.hpp"
#include "timeline/breakdown.hpp"

namespace kernscope::viewer {

/// "12", or "12 to 18".
std::string numbers_of(const timeline::IterationBar& bar);

/// A stack of kernels, copies and idle time for each bar, with the frontier or the grid above it.
class IterationChart : public Chart {
 public:
  using Bars = std::vector<timeline::IterationBar>;

  IterationChart();

  void set_bars(Bars bars, const QString& why_empty);
  const Bars& bars() const { return bars_; }

  /// How many there is room for.
  std::int64_t most_bars() const;
  QRect bar_area(std::size_t bar) const;  // At full height.

  void draw(QPainter& painter) override;

  bool is_simulated = false;
  std::function<void(model::Window)> on_pick;
  std::function<void()> on_resize;

 protected:
  QString describe(QPoint point) const override;
  void keyPressEvent(QKeyEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void leaveEvent(QEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;

 private:
  int legend_width() const;
  QRect body() const;   // The next two together.
  QRect strip() const;  // For the frontier. It is empty if there is nothing to show.
  QRect plot() const;
  std::optional<double> size_of(const timeline::IterationBar& bar) const;
  std::optional<std::size_t> bar_at(QPoint point) const;
  void pick(std::size_t bar);
  void draw_stacks(QPainter& painter) const;
  void draw_towers(QPainter& painter, double ceiling, int gap) const;
  void draw_numbers(QPainter& painter) const;
  void draw_sizes(QPainter& painter) const;
  void draw_legend(QPainter& painter) const;

  Bars bars_;
  QString why_empty_;
  bool has_frontier_ = false, has_sizes_ = false;
  std::optional<std::size_t> hovered_, picked_;
};

}  // namespace kernscope::viewer
