#include "tracks/lane_contents.hpp"

namespace kernscope::viewer {

bool LaneContents::fetch(const timeline::Timeline& timeline, const LaneQuery& lane,
                         timeline::Deadline deadline) {
  using enum timeline::RowKind;
  const timeline::RowKind kind = timeline.rows()[lane.row].kind;
  if (kind == utilisation) return timeline.shares(lane.row, lane.view, deadline, shares);
  if (kind == memory) return timeline.amounts(lane.row, lane.view, deadline, amounts);
  bool is_exact = timeline.pieces(lane.row, lane.level, lane.view, deadline, pieces);
  critical.clear();
  if (lane.has_critical_path && (kind == calls || kind == stream)) {
    is_exact &= timeline.critical_pieces(lane.row, lane.view, deadline, critical);
  }
  return is_exact;
}

void read_ahead(const timeline::Timeline& timeline, const std::vector<LaneQuery>& lanes,
                const Progress& progress) {
  LaneContents contents;
  for (const LaneQuery& lane : lanes) {
    progress(0);
    contents.fetch(timeline, lane, timeline::no_deadline);
  }
}

}  // namespace kernscope::viewer
