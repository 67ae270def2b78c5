// The tables of a recording. They are made in the background, from an explained timeline.
#pragma once

#include "panels/table.hpp"
#include "timeline/timeline.hpp"

namespace kernscope::viewer {

class Guide;

struct Scope {
  std::shared_ptr<const timeline::Timeline> timeline;
  std::optional<model::Window> range;
  Guide* guide = nullptr;  // Only for a table's `reveal`, which runs on the main thread.
};

/// "in the whole run", "in the selected 1.20 ms".
QString where_text(const std::optional<model::Window>& range);

Table phase_table(const Scope& scope, const Progress& progress);  // With timers and operators.
Table stage_table(const Scope& scope, const Progress& progress);
Table kernel_table(const Scope& scope, const Progress& progress);  // With copies and memsets.
Table call_table(const Scope& scope, const Progress& progress);

}  // namespace kernscope::viewer
