#pragma once

#include <algorithm>
#include <cmath>

#include "timeline/rows.hpp"

namespace kernscope::viewer {

using model::Ns;

/// Maps a stretch of time to a stretch of the screen.
struct Scale {
  model::Window window{0, 1};
  int left = 0, width = 1;

  int right() const { return left + width; }
  double ns_per_pixel() const { return static_cast<double>(window.end - window.start) / width; }

  double x_of(Ns time) const {
    return left + static_cast<double>(time - window.start) / ns_per_pixel();
  }

  /// No further out than this many pixels, since Qt's coordinates are limited.
  double near_x_of(Ns time, double slack = 8) const {
    return std::clamp(x_of(time), left - slack, right() + slack);
  }

  Ns time_at(double x) const { return window.start + std::llround((x - left) * ns_per_pixel()); }

  timeline::View view(double pixel_ratio = 1) const {
    return {window.start, window.end, std::max(1, static_cast<int>(width * pixel_ratio))};
  }
};

}  // namespace kernscope::viewer
