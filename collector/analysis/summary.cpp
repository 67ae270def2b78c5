#include "analysis/summary.hpp"

#include <array>
#include <map>
#include <set>

#include "analysis/analysis.hpp"
#include "analysis/explain.hpp"

namespace kernscope::analysis {

Summary summarize(const model::Recording& recording, const Progress& progress,
                  const Settings& settings) {
  const model::Catalog& catalog = recording.catalog();
  constexpr double first_share = 0.3;  // Of the time for both readings.
  Survey survey{RangeNames(catalog), settings.stages.by_label(catalog),
                settings.keeps_iterations ? std::make_shared<looping::PageFile>() : nullptr};
  survey.observer = settings.observer;
  const std::array analyses{surveyor(recording, survey),
                            read_planner(catalog, survey.read_plan),
                            device_use(catalog, survey.stages),
                            kernel_times(catalog),
                            transfers(catalog),
                            stage_times(catalog, survey.stages),
                            call_times(catalog),
                            range_times(catalog, survey.range_names),
                            loops(catalog, survey.iteration_file),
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
      recording, [&](const model::Track& track) { return lanes.contains(track.lane); },
      [&](double share) { progress(share * first_share); });
  while (const model::Event* event = events.next()) {
    for (Analysis* analysis : *by_label[event->label]) analysis->add(*event);
  }

  Summary summary;
  for (const auto& analysis : analyses) analysis->finish(summary);
  explain(recording, survey, summary,
          [&](double share) { progress(first_share + share * (1 - first_share)); });
  return summary;
}

}  // namespace kernscope::analysis
