#include "analysis/summary.hpp"

#include <array>
#include <map>
#include <set>

#include "analysis/analysis.hpp"

namespace kernscope::analysis {

Summary summarize(const model::Recording& recording, const Progress& progress) {
  const model::Catalog& catalog = recording.catalog();
  const std::array analyses{device_use(catalog),  kernel_times(catalog), transfers(catalog),
                            call_times(catalog),  range_times(catalog),  loops(catalog),
                            completeness(catalog)};

  std::map<model::Kind, std::vector<Analysis*>> by_kind;
  std::vector<const std::vector<Analysis*>*> by_label;
  std::set<model::Lane> lanes;
  for (const model::Label& label : catalog.labels) {
    const auto [entry, added] = by_kind.try_emplace(label.kind);
    by_label.push_back(&entry->second);
    if (!added) continue;
    for (const auto& analysis : analyses) {
      if (!analysis->wants(label.kind)) continue;
      entry->second.push_back(analysis.get());
      lanes.insert(model::lane_of(label.kind));
    }
  }

  model::EventStream events(
      recording, [&](const model::Track& track) { return lanes.contains(track.lane); }, progress);
  while (const model::Event* event = events.next()) {
    for (Analysis* analysis : *by_label[event->label]) analysis->add(*event);
  }

  Summary summary;
  for (const auto& analysis : analyses) analysis->finish(summary);
  return summary;
}

}  // namespace kernscope::analysis
