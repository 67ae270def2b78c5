#pragma once

#include "../explain/machine.hpp"
#include "timeline/timeline.hpp"

namespace kernscope::testing {

using Shown = std::shared_ptr<const timeline::Timeline>;

inline Shown plain_of(model::Recording recording) {
  return timeline::plain_timeline(std::make_shared<model::Recording>(std::move(recording)));
}

inline Shown explained_of(const std::function<void(Machine&)>& program) {
  return timeline::explained_timeline(
      *plain_of(model::scratch_recording([&](model::Builder& builder) {
        Machine machine(builder);
        program(machine);
      })));
}

/// The first of its kind.
inline timeline::RowId row_of(const timeline::Timeline& shown, timeline::RowKind kind) {
  const auto row = std::ranges::find(shown.rows(), kind, &timeline::Row::kind);
  return static_cast<timeline::RowId>(row - shown.rows().begin());
}

/// By stepping from each to the next.
inline std::vector<timeline::Item> items_of(const timeline::Timeline& shown, timeline::RowId row,
                                            int level = 0) {
  std::vector<timeline::Item> items;
  for (auto item = shown.neighbour({row, level, INT64_MIN}, true); item;
       item = shown.neighbour(*item, true)) {
    items.push_back(*item);
  }
  return items;
}

inline timeline::View whole_run(const timeline::Timeline& shown, int pixels) {
  const model::Run& run = shown.recording().catalog().run;
  return {run.start, run.end, pixels};
}

}  // namespace kernscope::testing
