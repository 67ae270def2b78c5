#pragma once

#include "timeline/timeline.hpp"

namespace kernscope::viewer {

struct LaneQuery {
  timeline::RowId row = 0;
  std::int32_t level = 0;
  timeline::View view;
  bool has_critical_path = false;
};

/// What one lane shows. Only the vectors that its kind of row has are filled.
struct LaneContents {
  std::vector<timeline::Piece> pieces, critical;
  std::vector<float> shares;
  std::vector<std::int64_t> amounts;

  /// Returns false if the deadline made it coarse.
  bool fetch(const timeline::Timeline& timeline, const LaneQuery& lane,
             timeline::Deadline deadline);
};

/// Brings what the lanes lack into the timeline's cache.
void read_ahead(const timeline::Timeline& timeline, const std::vector<LaneQuery>& lanes,
                const Progress& progress);

}  // namespace kernscope::viewer
