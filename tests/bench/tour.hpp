#pragma once

#include <cmath>
#include <vector>

#include "model/catalog.hpp"

namespace kernscope::testing {

/// 300 frames, from the whole stretch down to 100 us, with a pan of a twentieth at each step.
inline std::vector<model::Window> tour_of(model::Window stretch) {
  constexpr int frames = 300;
  const auto whole = static_cast<double>(stretch.end - stretch.start);
  double centre = whole / 2;
  std::vector<model::Window> windows;
  for (int frame = 0; frame < frames; ++frame) {
    const double width = whole * std::pow(1e5 / whole, frame / (frames - 1.0));
    centre += width / (frame / 4 % 2 == 0 ? 20 : -20);
    windows.push_back({stretch.start + std::llround(centre - width / 2),
                       stretch.start + std::llround(centre + width / 2)});
  }
  return windows;
}

}  // namespace kernscope::testing
