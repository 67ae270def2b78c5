#include "timeline/breakdown.hpp"

#include <cmath>
#include <unordered_map>

#include "analysis/analysis.hpp"
#include "analysis/duration_counts.hpp"
#include "analysis/stages/label_stage.hpp"

namespace kernscope::timeline {
namespace {

using analysis::Analysis;
using analysis::KernelTimes;
using analysis::Summary;
using model::Event;
using model::Label;
using model::Ns;
using model::Recording;
using model::Window;

constexpr std::int64_t most_bins = 40;

/// Visits the wanted events that start in the window, in no particular order.
template <typename Wants, typename Visit>
void scan(const Recording& recording, Window window, const Wants& wants, const Visit& visit,
          const Progress& progress) {
  const model::Catalog& catalog = recording.catalog();
  std::vector<char> wanted;
  std::vector<model::Lane> lanes;
  for (const Label& label : catalog.labels) {
    wanted.push_back(wants(label));
    const model::Lane lane = model::lane_of(label.kind);
    if (wanted.back() && std::ranges::count(lanes, lane) == 0) lanes.push_back(lane);
  }
  std::vector<const model::Block*> blocks;
  for (const model::Block& block : recording.blocks()) {
    if (block.first_start >= window.end) break;
    const bool has_lane = std::ranges::count(lanes, catalog.tracks[block.track].lane) > 0;
    if (has_lane && block.last_end >= window.start) blocks.push_back(&block);
  }
  std::vector<Event> events;
  for (std::size_t done = 0; done < blocks.size(); ++done) {
    progress(static_cast<double>(done) / static_cast<double>(blocks.size()));
    recording.read(*blocks[done], events);
    for (const Event& event : events) {
      if (wanted[event.label] && event.start >= window.start && event.start < window.end) {
        visit(event);
      }
    }
  }
}

/// No two of the analyses want the same kind.
Summary analyse(const Recording& recording, Window window,
                std::initializer_list<std::unique_ptr<Analysis>> analyses,
                const Progress& progress) {
  std::vector<Analysis*> by_label;
  const auto wants = [&](const Label& label) {
    by_label.push_back(nullptr);
    for (const auto& analysis : analyses) {
      if (analysis->wants(label.kind)) by_label.back() = analysis.get();
    }
    return by_label.back() != nullptr;
  };
  const auto add = [&](const Event& event) { by_label[event.label]->add(event); };
  scan(recording, window, wants, add, progress);
  Summary summary;
  for (const auto& analysis : analyses) analysis->finish(summary);
  return summary;
}

auto labels_of(const Recording& recording, const Subjects& subjects) {
  return [&](const Label& label) {
    const std::string& name = recording.catalog().strings[label.name];
    return subjects.contains({label.kind, name, label.source, label.target});
  };
}

std::vector<Histogram::Bin> bins_of(const analysis::Counted& sorted) {
  // Finer bins than the clock's ticks would make a comb.
  std::int64_t distinct = 1;
  for (std::size_t index = 1; index < sorted.size(); ++index) {
    distinct += sorted[index].first != sorted[index - 1].first;
  }
  const std::int64_t count = std::min(most_bins, distinct < 8 ? 4 * distinct - 3 : distinct);
  const Ns least = sorted.front().first, most = sorted.back().first;
  const auto low = static_cast<double>(std::max<Ns>(1, least));
  const double ratio = static_cast<double>(most) / low;
  std::vector<Histogram::Bin> bins;
  for (std::int64_t bin = 1; bin <= count; ++bin) {
    const Ns from = bins.empty() ? least : bins.back().most + 1;
    const double edge =
        low * std::pow(ratio, static_cast<double>(bin) / static_cast<double>(count));
    const Ns to = bin == count || edge >= static_cast<double>(most) ? most : static_cast<Ns>(edge);
    if (to >= from) bins.push_back({from, to});
    if (to == most) break;
  }
  auto bin = bins.begin();
  for (const auto& [duration, times] : sorted) {
    while (duration > bin->most) ++bin;
    bin->count += times;
  }
  return bins;
}

}  // namespace

Summary operations_in(const Recording& recording, const Summary& whole, Window window,
                      const Progress& progress) {
  const model::Catalog& catalog = recording.catalog();
  analysis::KernelRows rows;
  Summary part =
      analyse(recording, window,
              {analysis::kernel_times(catalog, rows), analysis::transfers(catalog)}, progress);
  std::unordered_map<std::string_view, const KernelTimes*> known;
  for (const KernelTimes& kernel : whole.kernels) known[kernel.name] = &kernel;
  for (KernelTimes& kernel : part.kernels) {
    kernel.short_name = known.at(kernel.name)->short_name;
    kernel.site = known.at(kernel.name)->site;
  }
  std::vector<analysis::Stage> stages;
  for (const Label& label : catalog.labels) {
    const auto kernel = known.find(catalog.strings[label.name]);
    const bool is_known = label.kind == model::Kind::kernel && kernel != known.end();
    stages.push_back(is_known ? kernel->second->stage : analysis::stage_unless_kernel(label));
  }
  analysis::stage_times(catalog, stages, rows)->finish(part);
  return part;
}

Summary calls_in(const Recording& recording, Window window, const Progress& progress) {
  return analyse(recording, window, {analysis::call_times(recording.catalog())}, progress);
}

Histogram histogram_of(const Recording& recording, const Subjects& subjects, Window window,
                       const Progress& progress) {
  analysis::DurationCounts counts;
  const auto add = [&](const Event& event) { counts.add(event.duration()); };
  scan(recording, window, labels_of(recording, subjects), add, progress);
  const analysis::Counted sorted = counts.sorted();
  if (sorted.empty()) return {};
  const analysis::Timing timing = analysis::timing_of(sorted);
  const auto percentile = [&](std::int64_t percent) {
    return analysis::duration_ranked(sorted, (timing.count * percent - 1) / 100);
  };
  return {timing, analysis::median_duration(sorted, timing.count), percentile(90), percentile(99),
          bins_of(sorted)};
}

std::optional<Event> longest_of(const Recording& recording, const Subjects& subjects, Window window,
                                Ns most, const Progress& progress) {
  std::optional<Event> longest;
  const auto offer = [&](const Event& event) {
    if (event.duration() > most) return;
    if (!longest || event.duration() > longest->duration()) longest = event;
  };
  scan(recording, window, labels_of(recording, subjects), offer, progress);
  return longest;
}

}  // namespace kernscope::timeline
