#include "analysis/summary.hpp"

#include <map>
#include <set>

#include "analysis/analysis.hpp"
#include "analysis/explain.hpp"
#include "support/progress_part.hpp"

namespace kernscope::analysis {
namespace {

using Analyses = std::vector<std::unique_ptr<Analysis>>;

Analyses first_analyses(const model::Recording& recording, Survey& survey) {
  const model::Catalog& catalog = recording.catalog();
  Analyses all;
  all.push_back(surveyor(recording, survey));
  all.push_back(read_planner(catalog, survey.read_plan));
  all.push_back(device_use(catalog, survey.stages));
  all.push_back(kernel_times(catalog, survey.kernel_rows));
  all.push_back(transfers(catalog));
  all.push_back(stage_times(catalog, survey.stages, survey.kernel_rows));
  all.push_back(call_times(catalog));
  all.push_back(loops(catalog, survey.iteration_file));
  all.push_back(completeness(catalog));
  // Otherwise the second reading sums the ranges, and this one need not read them.
  if (survey.range_names.has_doubtful_numbers()) {
    all.push_back(range_times(catalog, survey.range_names));
  }
  return all;
}

Summary read_once(const model::Recording& recording, const Analyses& analyses,
                  const Progress& progress) {
  std::map<model::Kind, std::vector<Analysis*>> by_kind;
  std::vector<const std::vector<Analysis*>*> by_label;
  std::set<model::Lane> lanes;
  for (const model::Label& label : recording.catalog().labels) {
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

}  // namespace

Summary summarize(const model::Recording& recording, const Progress& progress,
                  const Settings& settings) {
  const model::Catalog& catalog = recording.catalog();
  constexpr double first_share = 0.3;  // Of the time for both readings.
  Survey survey{RangeNames(catalog), settings.stages.by_label(catalog),
                settings.keeps_iterations ? std::make_shared<looping::PageFile>() : nullptr};
  survey.observer = settings.observer;
  Summary summary =
      read_once(recording, first_analyses(recording, survey), part_of(progress, 0, first_share));
  explain(recording, survey, summary, part_of(progress, first_share, 1));
  return summary;
}

}  // namespace kernscope::analysis
