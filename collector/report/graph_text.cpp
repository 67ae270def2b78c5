#include "report/graph_text.hpp"

#include <fmt/format.h>

#include "report/highlights.hpp"
#include "report/row_names.hpp"
#include "report/sections.hpp"
#include "report/series.hpp"
#include "report/wording.hpp"
#include "support/text.hpp"
#include "support/units.hpp"

namespace kernscope::report {
namespace {

using analysis::Bound;
using analysis::IterationSeries;
using analysis::Phase;
using analysis::Stage;
using analysis::Summary;
using model::Ns;

constexpr int max_name_width = 32;
constexpr std::string_view bound_phrases[] = {"work", "latency", "the host"};

std::string short_name(std::string_view name) {
  return clipped(printable(name), max_name_width);
}

std::string bound_sentence(const IterationSeries::Sums& sums, std::string_view of) {
  const auto& counts = sums.count_by_bound;
  const auto most = static_cast<std::size_t>(std::ranges::max_element(counts) - counts.begin());
  if (counts[most] == sums.count) {
    const Ns time = sums.time_by_bound.total();
    const bool idles = static_cast<Bound>(most) == Bound::work && sums.idle > time / 5;
    return fmt::format(
        "{} iterations{} are bound by {}{}.",
        sums.count == 2 ? "Both" : "All " + count_text(sums.count), of, bound_phrases[most],
        idles ? ", yet idle for " + share_text(sums.idle, time) + " of their time" : "");
  }
  std::string text = fmt::format(
      "Of {} iterations{}, {} {} bound by {} ({} of the time)", count_text(sums.count), of,
      count_text(counts[most]), counts[most] == 1 ? "is" : "are", bound_phrases[most],
      share_text(sums.time_by_bound.times[most], sums.time_by_bound.total()));
  for (std::size_t bound = 0; bound < counts.size(); ++bound) {
    if (bound == most || counts[bound] == 0) continue;
    text += fmt::format(", {} by {}", count_text(counts[bound]), bound_phrases[bound]);
  }
  return text + '.';
}

// One that is near the mean is no peak.
std::string peak_sentence(const IterationSeries::Sums& sums) {
  const auto stands_out = [&](const IterationSeries::Peak& peak) {
    return peak.iteration > 0 && peak.value * static_cast<double>(sums.count) > 2 * peak.sum;
  };
  const auto sentence = [](std::string_view what, const IterationSeries::Peak& peak,
                           const std::string& value) {
    return fmt::format(" {} peaks in iteration {}, at {}.", what, count_text(peak.iteration),
                       value);
  };
  if (stands_out(sums.frontier_peak)) {
    return sentence("The frontier", sums.frontier_peak, noted_text(sums.frontier_peak.value));
  }
  const bool has_work = sums.time_by_bound[Bound::work] > 0 && sums.kernel_time > sums.copy_time;
  if (has_work && stands_out(sums.kernel_peak)) {
    return sentence("Kernel time", sums.kernel_peak,
                    duration_text(static_cast<Ns>(sums.kernel_peak.value)));
  }
  return stands_out(sums.block_peak)
             ? sentence("The grid", sums.block_peak, noted_text(sums.block_peak.value) + " blocks")
             : "";
}

bool is_graph_work(const analysis::Stages& stages) {
  const Ns graph = stages[Stage::sample] + stages[Stage::gather] + stages[Stage::aggregate] +
                   stages[Stage::traverse] + stages[Stage::sort];
  return graph > (stages.total() - stages[Stage::transfer]) / 20;
}

// Of the timers and phases that hold only a part of the GPU's work, the one with the most.
std::string inside_sentence(const Summary& summary, Ns whole) {
  const analysis::SpanTimes* slowest = nullptr;
  std::string name;
  const auto is_slower = [&](const analysis::SpanTimes& times) {
    return times.is_known() && times.gpu > (slowest != nullptr ? slowest->gpu : whole / 10) &&
           times.gpu < whole / 20 * 19;
  };
  for (const analysis::Timer& timer : summary.timers) {
    if (is_slower(timer.times)) slowest = &timer.times, name = place_of(timer);
  }
  for (const Phase& phase : summary.phases) {
    if (is_slower(phase.times)) slowest = &phase.times, name = phase.name;
  }
  if (slowest == nullptr || !is_graph_work(slowest->stages)) return "";
  return fmt::format(" Inside {}: {}.", short_name(name), stage_shares(slowest->stages));
}

Section iteration_section(const Summary& summary, const Series& series) {
  const IterationSeries& iterations = series.iterations;
  const bool has_frontier = iterations.sums().frontier_peak.iteration > 0;
  const auto row = [&iterations, has_frontier](std::size_t index) {
    const analysis::Iteration one = iterations[static_cast<std::int64_t>(index)];
    const std::string size = !has_frontier ? one.load.blocks > 0 ? count_text(one.load.blocks) : "-"
                             : one.frontier ? noted_text(*one.frontier)
                                            : "-";
    return Row{count_text(static_cast<std::int64_t>(index) + 1),
               {duration_text(one.time), duration_text(one.load.kernel_time),
                duration_text(one.load.copy_time), duration_text(one.idle), size},
               std::string(analysis::bound_names[static_cast<std::size_t>(one.bound())])};
  };
  return {{printable(series_name(summary, series)),
           {"time", "kernels", "copies", "idle", has_frontier ? "frontier" : "blocks"},
           "bound by"},
          static_cast<std::size_t>(iterations.kept()),
          row};
}

// An inner loop's rows come again in every outer iteration, and would bury the other tables.
void write_rows(const Summary& summary, const Series& series, const Screen& screen, Output& out) {
  constexpr std::size_t inner_rows = 10;
  Section section = iteration_section(summary, series);
  const bool is_inner = series.loop && summary.loops[*series.loop].parent != model::unknown;
  const std::size_t left_out =
      is_inner && section.size > 2 * inner_rows ? section.size - inner_rows : 0;
  section.size -= left_out;
  write_table(section, screen, out);
  if (left_out == 0) return;
  out.line(fmt::format("{} more rows are in CSV and JSON.",
                       count_text(static_cast<std::int64_t>(left_out))));
}

}  // namespace

std::string series_sentences(const IterationSeries& series, std::string_view of) {
  return bound_sentence(series.sums(), of) + peak_sentence(series.sums());
}

std::string iteration_sentences(const Summary& summary) {
  if (const Phase* phase = frontier_phase(summary)) {
    return series_sentences(*phase->series, " of " + short_name(phase->name));
  }
  const analysis::RunPart* part = main_loop(summary);
  if (part == nullptr) return "";
  const analysis::Loop& loop = summary.loops[part->loop];
  return loop.series && loop.iterations > 2 ? series_sentences(*loop.series) : "";
}

std::string stage_sentences(const Summary& summary) {
  analysis::Stages stages;
  for (const analysis::StageTimes& row : summary.stages) {
    stages.times[std::ranges::find(analysis::stage_names, row.name) - analysis::stage_names] =
        row.timing.total;
  }
  if (!is_graph_work(stages)) return "";
  return fmt::format("GPU time by stage: {}.{}", stage_shares(stages),
                     inside_sentence(summary, stages.total()));
}

std::size_t write_iterations(const Summary& summary, const Screen& screen, Output& out) {
  const std::vector<Series> all = all_series(summary);
  for (const Series& series : all) {
    write_rows(summary, series, screen, out);
    for (const std::string& line :
         wrapped_sentences(series_sentences(series.iterations), default_columns)) {
      out.line(line);
    }
  }
  return all.size();
}

}  // namespace kernscope::report
