#include "analysis/time/distortion.hpp"

namespace kernscope::analysis {
namespace {

// Other profilers add about this much to a call. It decides only whether to warn, and is not shown.
constexpr Ns likely_call_cost = 1000;

}  // namespace

Distortion distortion_of(const model::Recording& recording, const Survey& survey,
                         const Summary& summary) {
  const model::Catalog& catalog = recording.catalog();
  const bool is_calibrated =
      std::any_of(catalog.processes.begin(), catalog.processes.end(),
                  [](const model::Process& p) { return p.call_cost + p.range_cost > 0; });
  std::vector<Ns> by_thread(survey.threads.size() + 1);
  for (const model::Block& block : recording.blocks()) {
    const model::Track& track = catalog.tracks[block.track];
    const model::Process& process = catalog.processes[track.process];
    const Ns cost = track.lane == model::Lane::calls
                        ? (is_calibrated ? process.call_cost : likely_call_cost)
                    : track.lane == model::Lane::ranges ? process.range_cost
                                                        : 0;
    if (cost > 0)
      by_thread[survey.thread_of_track[block.track]] += std::min<Ns>(cost, 1'000'000) * block.count;
  }
  const Ns added =
      *std::max_element(by_thread.begin(), by_thread.end()) + summary.gaps[Cause::profiler];
  const Totals& totals = summary.totals;
  // Where the GPU works, a slower thread matters only as far as it leaves the GPU idle.
  const Ns felt = summary.devices.empty() ? added : std::min(added, totals.gpu_idle);
  const Ns whole = summary.devices.empty() ? totals.captured : totals.gpu_busy + totals.gpu_idle;
  return {is_calibrated ? std::optional(added) : std::nullopt,
          felt >= 1'000'000 && felt >= whole / 20};
}

}  // namespace kernscope::analysis
