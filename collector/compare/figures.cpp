#include "compare/figures.hpp"

#include <set>

#include "analysis/memory/memory_use.hpp"
#include "analysis/phase_paths.hpp"
#include "spool/call_class.hpp"

namespace kernscope::compare {
namespace {

using analysis::Cause;
using analysis::Loop;
using analysis::Phase;
using analysis::RunPart;
using analysis::Summary;

// Deeper descendants add little, and to visit them all for each phase would take quadratic time.
constexpr int levels_of_children = 4;

Measure plain(std::int64_t total) {
  return {static_cast<double>(total)};
}

Measure repeated(std::int64_t total, const analysis::Batches& batches) {
  Measure measure = plain(total);
  measure.add_series("", batches);
  return measure;
}

/// Returns whether there were any. Loops are named by their place among these.
bool add_loops(const Summary& summary, const std::string& prefix, model::Window within,
               Measure& measure) {
  int taken = 0;
  for (const RunPart& part : summary.parts) {
    if (part.kind != RunPart::Kind::loop || part.start < within.start || part.end > within.end) {
      continue;
    }
    taken += measure.add_series(prefix + std::to_string(taken), summary.loops[part.loop].periods);
  }
  return taken > 0;
}

class PhaseMeasurer {
 public:
  explicit PhaseMeasurer(const Summary& summary)
      : summary_(summary), children_(summary.phases.size()) {
    for (std::size_t index = 0; index < summary.phases.size(); ++index) {
      const std::int32_t parent = summary.phases[index].parent;
      if (parent != model::unknown) children_[parent].push_back(index);
    }
  }

  void add(std::size_t index, const std::string& key, Measure& measure) const {
    measure.total += static_cast<double>(summary_.phases[index].times.best_known());
    add_series(index, key, levels_of_children, measure);
  }

 private:
  // A phase that runs once has the spread of the loops or the phases inside it.
  void add_series(std::size_t index, const std::string& key, int levels, Measure& measure) const {
    const Phase& phase = summary_.phases[index];
    if (measure.add_series(key, phase.batches)) return;
    const model::Ns length = phase.times.inherited_wait + phase.times.synchronized;
    const model::Window window{phase.first_start, phase.first_start + length + length / 20};
    if (phase.times.calls == 1 && phase.times.launches > 0 &&
        add_loops(summary_, key + '#', window, measure)) {
      return;
    }
    if (levels == 0) return;
    for (const std::size_t child : children_[index]) {
      add_series(child, key + '/' + summary_.phases[child].name, levels - 1, measure);
    }
  }

  const Summary& summary_;
  std::vector<std::vector<std::size_t>> children_;
};

bool makes_host_wait(std::string_view call, spool::CallClass call_class) {
  return spool::is_wait(call_class) ||
         (call_class == spool::CallClass::copy && call.find("Async") == std::string_view::npos);
}

}  // namespace

Figures iteration_figures(const Summary& summary) {
  const auto part = std::ranges::max_element(summary.parts, {}, [](const RunPart& candidate) {
    return candidate.kind == RunPart::Kind::loop ? candidate.wall : -1;
  });
  if (part == summary.parts.end() || part->kind != RunPart::Kind::loop) return {};
  const Loop& loop = summary.loops[part->loop];
  Measure kernels = plain(part->kernel_time);
  const std::set<std::string_view> in_loop(loop.kernels.begin(), loop.kernels.end());
  for (const analysis::KernelTimes& kernel : summary.kernels) {
    if (in_loop.contains(kernel.name)) kernels.add_series(kernel.name, kernel.batches);
  }
  Figures figures{{"time", repeated(part->wall, loop.periods)},
                  {"kernels", kernels},
                  {"idle", repeated(part->gaps.total(), loop.periods)}};
  for (Figure& figure : figures) {
    figure.measure.scale = 1 / static_cast<double>(loop.iterations);
    figure.calls = loop.iterations;
  }
  return figures;
}

Figures phase_figures(const Summary& summary) {
  const PhaseMeasurer measurer(summary);
  analysis::PhasePaths paths;
  Figures figures;
  for (std::size_t index = 0; index < summary.phases.size(); ++index) {
    const Phase& phase = summary.phases[index];
    figures.push_back({paths.next(phase), {}, phase.times.calls});
    measurer.add(index, "", figures.back().measure);
  }
  return figures;
}

Figures kernel_figures(const Summary& summary) {
  Figures figures;
  for (const analysis::KernelTimes& kernel : summary.kernels) {
    figures.push_back(
        {kernel.name, repeated(kernel.timing.total, kernel.batches), kernel.timing.count});
  }
  return figures;
}

Figures copy_figures(const Summary& summary) {
  Figures figures;
  for (const auto* rows : {&summary.copies, &summary.memsets}) {
    for (const analysis::Transfers& row : *rows) {
      figures.push_back({row.name, repeated(row.timing.total, row.batches), row.timing.count});
    }
  }
  return figures;
}

Figures gap_figures(const Summary& summary) {
  Figures figures;
  for (std::size_t cause = 0; cause < summary.gaps.times.size(); ++cause) {
    if (summary.gaps.times[cause] == 0) continue;
    figures.push_back({std::string(analysis::cause_names[cause]),
                       repeated(summary.gaps.times[cause], summary.gap_batches[cause])});
  }
  return figures;
}

Figures count_figures(const Summary& summary) {
  std::int64_t launches = 0, waits = 0;
  for (const analysis::CallTimes& call : summary.calls) {
    const spool::CallClass call_class = spool::classify_call(call.name);
    if (spool::starts_gpu_work(call_class)) launches += call.timing.count;
    if (makes_host_wait(call.name, call_class)) waits += call.timing.count;
  }
  return {{"launches", plain(launches)},
          {"waits", plain(waits)},
          {"kernels", plain(summary.totals.kernels)},
          {"copies", plain(summary.totals.copies)}};
}

Figures memory_figures(const Summary& summary) {
  Figures figures;
  if (!summary.memory) return figures;
  const analysis::PoolBytes peaks = summary.memory->peaks();
  for (std::size_t pool = 0; pool < peaks.bytes.size(); ++pool) {
    if (const auto& peak = peaks.bytes[pool]) {
      figures.push_back({std::string(analysis::pool_names[pool]), plain(*peak)});
    }
  }
  return figures;
}

Measure gpu_work(const Summary& summary) {
  model::Ns foreign = 0;
  for (const analysis::DeviceUse& use : summary.devices) {
    foreign = std::max(foreign, use.gaps[Cause::startup] + use.gaps[Cause::profiler]);
  }
  Measure measure = plain(summary.totals.gpu_span - foreign);
  if (add_loops(summary, "", {INT64_MIN, INT64_MAX}, measure)) return measure;
  for (const auto& kernel : summary.kernels) measure.add_series(kernel.name, kernel.batches);
  return measure;
}

Measure phases_together(const Summary& summary, std::span<const std::size_t> phases) {
  const PhaseMeasurer measurer(summary);
  Measure measure;
  std::map<std::string, int> seen;
  for (const std::size_t index : phases) {
    const std::string& name = summary.phases[index].name;
    measurer.add(index, std::to_string(seen[name]++) + ':' + name, measure);
  }
  return measure;
}

}  // namespace kernscope::compare
