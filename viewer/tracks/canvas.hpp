#pragma once

#include "base/session.hpp"
#include "tracks/lane_painter.hpp"
#include "tracks/layout.hpp"
#include "tracks/viewport.hpp"

namespace kernscope::viewer {

/// The parts of a timeline's picture, from the top. Each lies to the right of the names.
struct Areas {
  int names_width = 0;
  QRect overview, ruler, lanes, legend;
};

/// All that a timeline's picture depends on. The widget changes it, and `paint_canvas` draws it.
struct Canvas {
  const Session& session;
  Areas areas;
  Viewport viewport;
  Layout layout;
  LanePainter lane_painter;

  std::optional<std::vector<bool>> matches;  // By look, while there is a search.
  bool shows_critical_path = false;
  std::optional<model::Window> dragged;  // It becomes the range when the button is let go.
  QString measure;                       // Of that, or of the range.
  std::optional<QPoint> pointer;

  /// The idle time that the legend shows, and the stretch that it is of.
  analysis::Gaps idle;
  model::Window idle_window;

  Scale scale() const { return {viewport.shown(), areas.lanes.left(), areas.lanes.width()}; }
  Scale overview_scale() const;

  /// Where a click pins a row, or unpins it.
  QRect pin_area(const Line& line) const;
};

/// Returns the lanes that the deadline left coarse. There is a timeline.
std::vector<LaneQuery> paint_canvas(Canvas& canvas, QPainter& painter, double pixel_ratio,
                                    timeline::Deadline deadline);

}  // namespace kernscope::viewer
