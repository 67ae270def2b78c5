// Stages and iterations, for JSON and CSV.
#include "report/listings.hpp"
#include "report/series.hpp"

namespace kernscope::report {
namespace {

using analysis::IterationSeries;
using analysis::Summary;
using RowSink = Listing::RowSink;

void describe_stage(Fields& fields, const analysis::StageTimes& stage) {
  fields.text("name", stage.name);
  describe_timing(fields, stage.timing);
  fields.text("longest", stage.longest);
}

void stream_stages(const Summary& summary, const RowSink& sink) {
  for (const analysis::StageTimes& stage : summary.stages) {
    sink([&](Fields& fields) { describe_stage(fields, stage); });
  }
}

void describe_span_stages(Fields& fields, std::optional<std::int64_t> timer,
                          std::optional<std::string_view> phase, const analysis::Stages& stages) {
  fields.number("timer", timer);
  fields.text("phase", phase);
  describe_shares(fields, analysis::stage_names, stages.times);
}

void stream_span_stages(const Summary& summary, const RowSink& sink) {
  const auto add = [&](std::optional<std::int64_t> timer, std::optional<std::string_view> phase,
                       const analysis::SpanTimes& times) {
    if (!times.is_known() || times.stages.total() == 0) return;
    sink([&](Fields& fields) { describe_span_stages(fields, timer, phase, times.stages); });
  };
  for (std::int64_t index = 0; index < std::ssize(summary.timers); ++index) {
    add(index, std::nullopt, summary.timers[index].times);
  }
  for_each_path(summary, [&](const analysis::Phase& phase, std::string_view path) {
    add(std::nullopt, path, phase.times);
  });
}

void describe_owner(Fields& fields, const Series& series) {
  fields.number("loop", series.loop);
  fields.text("phase", series.phase);
}

void describe_peak(Fields& fields, std::string_view name, const IterationSeries::Peak& peak) {
  fields.group(name, [&] {
    fields.number("iteration", known_if(peak.iteration > 0, peak.iteration));
    fields.real("value", known_if(peak.iteration > 0, peak.value));
  });
}

void describe_sums(Fields& fields, const Series& series) {
  const IterationSeries::Sums& sums = series.iterations.sums();
  describe_owner(fields, series);
  fields.number("iterations", sums.count);
  fields.number("kernel_ns", sums.kernel_time);
  fields.number("copy_ns", sums.copy_time);
  fields.number("idle_ns", sums.idle);
  fields.group("bound_by", [&] {
    for (std::size_t bound = 0; bound < std::size(analysis::bound_names); ++bound) {
      fields.number(analysis::bound_names[bound], sums.count_by_bound[bound]);
    }
    describe_shares(fields, analysis::bound_names, sums.time_by_bound.times);
  });
  describe_peak(fields, "peak_kernel_ns", sums.kernel_peak);
  describe_peak(fields, "peak_blocks", sums.block_peak);
  describe_peak(fields, "peak_frontier", sums.frontier_peak);
}

void stream_sums(const Summary& summary, const RowSink& sink) {
  for (const Series& series : all_series(summary)) {
    sink([&](Fields& fields) { describe_sums(fields, series); });
  }
}

void describe_iteration(Fields& fields, const Series& series, std::int64_t index,
                        const analysis::Iteration& iteration) {
  describe_owner(fields, series);
  fields.number("iteration", index + 1);
  fields.number("start_ns", iteration.start);
  fields.number("time_ns", iteration.time);
  fields.number("kernel_ns", iteration.load.kernel_time);
  fields.number("copy_ns", iteration.load.copy_time);
  fields.number("idle_ns", iteration.idle);
  fields.number("operations", iteration.load.operations);
  fields.number("blocks", known_if(iteration.load.blocks > 0, iteration.load.blocks));
  fields.real("frontier", iteration.frontier);
  fields.text("bound", analysis::bound_names[static_cast<std::size_t>(iteration.bound())]);
}

void stream_iterations(const Summary& summary, const RowSink& sink) {
  const model::Ns origin = summary.parts.empty() ? 0 : summary.parts.front().start;
  for (const Series& series : all_series(summary)) {
    for (std::int64_t index = 0; index < series.iterations.kept(); ++index) {
      analysis::Iteration iteration = series.iterations[index];
      iteration.start -= origin;
      sink([&](Fields& fields) { describe_iteration(fields, series, index, iteration); });
    }
  }
}

}  // namespace

namespace listing {
const Listing stages{"stages", [](Fields& fields) { describe_stage(fields, {}); }, stream_stages};
const Listing span_stages{"span_stages",
                          [](Fields& fields) { describe_span_stages(fields, {}, {}, {}); },
                          stream_span_stages};
const Listing iteration_sums{
    "iteration_sums", [](Fields& fields) { describe_sums(fields, {IterationSeries(nullptr)}); },
    stream_sums};
const Listing iterations{
    "iterations",
    [](Fields& fields) { describe_iteration(fields, {IterationSeries(nullptr)}, 0, {}); },
    stream_iterations};
}  // namespace listing

}  // namespace kernscope::report
