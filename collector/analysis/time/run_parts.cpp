#include "analysis/time/run_parts.hpp"

#include "analysis/captured_time.hpp"

namespace kernscope::analysis {
namespace {

using Kind = RunPart::Kind;

model::ProcessId busiest_process(const model::Catalog& catalog, const std::vector<Loop>& loops) {
  std::vector<Ns> looping(catalog.processes.size());
  for (const Loop& loop : loops)
    looping[loop.process] += loop.parent == model::unknown ? loop.total : 0;
  return static_cast<model::ProcessId>(std::max_element(looping.begin(), looping.end()) -
                                       looping.begin());
}

}  // namespace

std::vector<RunPart> cut_run(const model::Recording& recording, const Summary& summary) {
  const model::Catalog& catalog = recording.catalog();
  if (summary.devices.empty()) return {};
  model::Window gpu{catalog.run.end, catalog.run.start};
  for (const model::Block& block : recording.blocks()) {
    if (catalog.tracks[block.track].lane != model::Lane::stream) continue;
    gpu = {std::min(gpu.start, block.first_start), std::max(gpu.end, block.last_end)};
  }

  std::vector<RunPart> parts;
  const CapturedTime captured(catalog.windows);
  Ns reached = catalog.run.start;
  const auto add_until = [&](Ns end, Kind kind, std::int32_t loop = model::unknown) {
    if (end <= reached && kind != Kind::gpu_work) return;
    parts.push_back({kind, loop, reached, end, captured.between(reached, end)});
    reached = end;
  };
  const Ns first_call = catalog.run.start + summary.totals.before_first_call;
  add_until(summary.totals.calls > 0 ? std::min(first_call, gpu.start) : gpu.start,
            Kind::before_cuda);

  const model::ProcessId process = busiest_process(catalog, summary.loops);
  bool has_loop = false;
  for (std::int32_t index = 0; index < std::ssize(summary.loops); ++index) {
    const Loop& loop = summary.loops[index];
    if (loop.process != process || loop.parent != model::unknown) continue;
    add_until(loop.start, std::exchange(has_loop, true) ? Kind::between_loops : Kind::set_up);
    add_until(loop.end, Kind::loop, index);
  }
  if (!has_loop) {
    add_until(gpu.start, Kind::set_up);
    add_until(gpu.end, Kind::gpu_work);
  }
  add_until(catalog.run.end, Kind::tear_down);
  return parts;
}

}  // namespace kernscope::analysis
