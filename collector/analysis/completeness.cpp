// Gathers every reason not to take a recording's totals at face value.
#include <fmt/core.h>

#include <array>
#include <map>

#include "analysis/analysis.hpp"
#include "analysis/replay/call_classes.hpp"
#include "model/unfinished.hpp"

namespace kernscope::analysis {
namespace {

enum Role : std::uint8_t { ignored, kernel_launch, graph_launch, kernel, transfer, role_count };

Role role_of(const model::Label& label, CallClass call_class) {
  if (label.kind == model::Kind::kernel) return kernel;
  if (model::runs_on_gpu(label.kind)) return transfer;
  if (!took_effect(label)) return ignored;
  switch (call_class) {
    case CallClass::launch: return kernel_launch;
    case CallClass::graph_launch: return graph_launch;
    default: return ignored;
  }
}

class CompletenessAnalysis final : public Analysis {
 public:
  explicit CompletenessAnalysis(const model::Catalog& catalog)
      : catalog_(catalog), by_track_(catalog.tracks.size()) {
    const std::vector<CallClass> classes = call_classes(catalog);
    for (std::size_t id = 0; id < classes.size(); ++id) {
      roles_.push_back(role_of(catalog.labels[id], classes[id]));
    }
  }

  bool wants(model::Kind kind) const override {
    return kind == model::Kind::call || model::runs_on_gpu(kind);
  }

  void add(const model::Event& event) override { ++by_track_[event.track][roles_[event.label]]; }

  void finish(Summary& summary) override {
    std::vector<model::Notice>& notices = summary.notices = catalog_.notices;
    const auto tell = [&](const char* id, std::string text) {
      const auto has_id = [&](const model::Notice& notice) { return notice.id == id; };
      const auto told = std::find_if(notices.begin(), notices.end(), has_id);
      if (told == notices.end()) return notices.push_back({id, std::move(text), true});
      told->data_missing = true;
    };
    const model::Run& run = catalog_.run;
    if (const std::int64_t lost = launches_without_records(); lost > 0) {
      tell("missing-gpu-records",
           fmt::format("{} {}, 0 GPU records: how long that work ran is unknown.", lost,
                       lost == 1 ? "launch" : "launches"));
    }
    if (run.dropped > 0) {
      tell("dropped", fmt::format("{} {} lost.", run.dropped,
                                  run.dropped == 1 ? "record was" : "records were"));
    }
    if (!run.finished) tell("unfinished", model::unfinished_notice(run).text);
    const auto harmless = std::stable_partition(
        notices.begin(), notices.end(), [](const auto& notice) { return notice.data_missing; });
    summary.complete = harmless == notices.begin();
    summary.simulated = run.simulated;
    summary.dropped = run.dropped;
  }

 private:
  using Counts = std::array<std::int64_t, role_count>;

  // A few launches without a record are normal at the edges of a capture. A process that has
  // launches and no record of any is not.
  std::int64_t launches_without_records() const {
    std::map<model::ProcessId, Counts> by_process;
    for (std::size_t track = 0; track < by_track_.size(); ++track) {
      Counts& counts = by_process[catalog_.tracks[track].process];
      for (int role = 0; role < role_count; ++role) counts[role] += by_track_[track][role];
    }
    std::int64_t lost = 0;
    for (const auto& [process, counts] : by_process) {
      if (counts[kernel] > 0) continue;
      // A graph may hold nothing but copies.
      lost += counts[kernel_launch] + (counts[transfer] == 0 ? counts[graph_launch] : 0);
    }
    return lost;
  }

  const model::Catalog& catalog_;
  std::vector<Role> roles_;  // By label.
  std::vector<Counts> by_track_;
};

}  // namespace

std::unique_ptr<Analysis> completeness(const model::Catalog& catalog) {
  return std::make_unique<CompletenessAnalysis>(catalog);
}

bool is_complete(const model::Recording& recording) {
  const model::Catalog& catalog = recording.catalog();
  CompletenessAnalysis analysis(catalog);
  model::EventStream events(recording, [](const model::Track& track) {
    return track.lane == model::Lane::calls || track.lane == model::Lane::stream;
  });
  while (const model::Event* event = events.next()) analysis.add(*event);
  Summary summary;
  analysis.finish(summary);
  return summary.complete;
}

}  // namespace kernscope::analysis
