#pragma once

#include <QString>
#include <vector>

#include "tracks/scale.hpp"

namespace kernscope::viewer {

/// Round times, counted from the start of the run. Deep in a run they are short offsets from a
/// base.
struct Ruler {
  struct Tick {
    Ns time;
    QString text;
  };

  QString base;  // "12.804 s"; empty if there is none.
  std::vector<Tick> ticks;
};

Ruler ruler_for(const Scale& scale, Ns run_start, int min_spacing);

}  // namespace kernscope::viewer
