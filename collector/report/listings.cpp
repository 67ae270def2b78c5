#include "report/listings.hpp"

#include <fmt/core.h>

#include <cmath>

#include "analysis/phase_paths.hpp"

namespace kernscope::report {
namespace {

using analysis::Phase;
using analysis::Summary;
using analysis::Timer;
using RowSink = Listing::RowSink;

constexpr std::string_view part_kinds[] = {"before_cuda",   "set_up",   "loop",
                                           "between_loops", "gpu_work", "tear_down"};
constexpr std::string_view verdicts[] = {"sound", "stopped_early", "inherited_wait",
                                         "includes_startup", "unknown"};

std::optional<std::int64_t> index_or_none(std::int32_t index) {
  return known_if(index != model::unknown, index);
}

void add_gaps(Fields& fields, const analysis::Gaps& gaps) {
  fields.group("gaps", [&] { describe_gaps(fields, gaps); });
}

void describe_span(Fields& fields, const analysis::SpanTimes& times, std::string_view host_name) {
  const bool known = times.is_known();
  fields.number("calls", times.calls);
  fields.number("launches", times.launches);
  fields.number(host_name, times.host);
  fields.number("gpu_ns", known_if(known, times.gpu));
  fields.number("inherited_wait_ns", known_if(known, times.inherited_wait));
  fields.number("synchronized_ns", known_if(known, times.synchronized));
}

void describe(Fields& fields, const analysis::DeviceUse& use) {
  const model::Device& device = use.device;
  fields.number("number", index_or_none(device.number));
  fields.text("name", unless_empty(device.name));
  fields.number("multiprocessors", known_if(device.multiprocessors > 0, device.multiprocessors));
  fields.number("operations", use.operations);
  fields.number("busy_ns", use.busy);
  fields.number("idle_ns", use.idle);
  add_gaps(fields, use.gaps);
  fields.number("rank", index_or_none(use.rank));
  fields.number("compute_ns", use.compute);
  fields.number("transfer_ns", use.transfer);
  fields.number("transfer_overlap_ns", use.hidden_transfer);
  fields.number("communication_ns", use.communication);
  fields.number("communication_overlap_ns", use.hidden_communication);
}

void describe(Fields& fields, const analysis::KernelTimes& kernel) {
  fields.text("name", kernel.name);
  fields.text("short_name", kernel.short_name);
  describe_timing(fields, kernel.timing);
  fields.number("median_ns", kernel.median);
  fields.number("launches", kernel.launches);
  fields.number("launch_ns", known_if(kernel.launches > 0, kernel.launch_time));
  fields.number("queue_delay_ns", known_if(kernel.launches > 0, kernel.queue_delay));
  fields.text("site", unless_empty(kernel.site));
  fields.text("stage", analysis::stage_names[static_cast<std::size_t>(kernel.stage)]);
}

void describe(Fields& fields, const Phase& phase) {
  fields.text("name", phase.name);
  describe_span(fields, phase.times, "host_ns");
  add_gaps(fields, phase.gaps);
}

void describe(Fields& fields, const Timer& timer) {
  fields.text("start", unless_empty(timer.start));
  fields.text("stop", unless_empty(timer.stop));
  fields.text("use", unless_empty(timer.use));
  describe_span(fields, timer.times, "measured_ns");
  fields.number("startup_ns", timer.startup);
  fields.truth("valid", known_if(timer.verdict != Timer::Verdict::unknown,
                                 timer.verdict == Timer::Verdict::sound));
  fields.text("verdict", verdicts[static_cast<std::size_t>(timer.verdict)]);
  fields.truth("by_events", timer.by_events);
  fields.text("kernel", unless_empty(timer.kernel));
  fields.text("waited_at", unless_empty(timer.waited_at));
  fields.number("loop", index_or_none(timer.loop));
}

void describe(Fields& fields, const analysis::Loop& loop) {
  fields.number("parent", index_or_none(loop.parent));
  fields.number("runs", loop.runs);
  fields.number("iterations", loop.iterations);
  fields.number("total_ns", loop.total);
  fields.number("median_iteration_ns", loop.typical_iteration);
  fields.truth("grids_vary", loop.grids_vary);
  fields.list("kernels", loop.kernels);
  fields.list("operations", loop.operations);
}

void describe(Fields& fields, const analysis::RunPart& part) {
  fields.text("kind", part_kinds[static_cast<std::size_t>(part.kind)]);
  fields.number("loop", index_or_none(part.loop));
  fields.number("wall_ns", part.wall);
  fields.number("kernel_ns", part.kernel_time);
  fields.number("transfer_ns", part.transfer_time);
  fields.number("copy_bytes", part.copy_bytes);
  fields.number("pageable_bytes", part.pageable_bytes);
  add_gaps(fields, part.gaps);
}

void describe(Fields& fields, const analysis::GapSite& site) {
  fields.text("cause", analysis::cause_names[static_cast<std::size_t>(site.cause)]);
  fields.text("call", unless_empty(site.call));
  fields.text("site", unless_empty(site.site));
  fields.number("part", site.part);
  fields.number("idle_ns", site.idle);
}

void describe(Fields& fields, const analysis::Finding& finding) {
  fields.text("id", finding.id);
  fields.text("title", finding.title);
  fields.text("where", finding.where);
  fields.text("evidence", finding.evidence);
  fields.text("advice", finding.advice);
  fields.number("saving_ns", finding.saving);
  fields.list("overlaps", finding.overlaps);
}

void describe_in_tree(Fields& fields, const Phase& phase, std::string_view path) {
  fields.text("path", path);
  fields.number("parent", index_or_none(phase.parent));
  describe(fields, phase);
}

void stream_phases(const Summary& summary, const RowSink& sink) {
  for_each_path(summary, [&](const Phase& phase, std::string_view path) {
    sink([&](Fields& fields) { describe_in_tree(fields, phase, path); });
  });
}

void describe_note(Fields& fields, const analysis::Note& note, std::optional<std::string_view> path,
                   std::optional<double> rate) {
  fields.text("phase", path);
  fields.text("name", note.name);
  fields.number("count", note.count);
  fields.real("sum", note.sum);
  fields.real("min", note.min);
  fields.real("max", note.max);
  fields.real("last", note.last);
  fields.real("per_second", rate);
}

void stream_notes(const Summary& summary, const RowSink& sink) {
  for (const analysis::Note& note : summary.notes) {
    sink([&](Fields& fields) { describe_note(fields, note, {}, {}); });
  }
  for_each_path(summary, [&](const Phase& phase, std::string_view path) {
    for (const analysis::Note& note : phase.notes) {
      sink([&](Fields& fields) { describe_note(fields, note, path, per_second(note, phase)); });
    }
  });
}

template <typename Item>
Listing listing_of(std::string_view name, std::vector<Item> Summary::*items) {
  return {name, [](Fields& fields) { describe(fields, Item{}); },
          [items](const Summary& summary, const RowSink& sink) {
            for (const Item& item : summary.*items) {
              sink([&](Fields& fields) { describe(fields, item); });
            }
          }};
}

}  // namespace

namespace listing {
const Listing devices = listing_of("devices", &Summary::devices);
const Listing kernels = listing_of("kernels", &Summary::kernels);
const Listing phases{"phases", [](Fields& fields) { describe_in_tree(fields, {}, ""); },
                     stream_phases};
const Listing notes{"notes", [](Fields& fields) { describe_note(fields, {}, {}, {}); },
                    stream_notes};
const Listing operators = listing_of("operators", &Summary::operators);
const Listing timers = listing_of("timers", &Summary::timers);
const Listing loops = listing_of("loops", &Summary::loops);
const Listing parts = listing_of("parts", &Summary::parts);
const Listing gap_sites = listing_of("gap_sites", &Summary::gap_sites);
const Listing findings = listing_of("findings", &Summary::findings);
const Listing critical_path{
    "critical_path", [](Fields& fields) { describe_critical_path(fields, {}); },
    [](const Summary& summary, const RowSink& sink) {
      sink([&](Fields& fields) { describe_critical_path(fields, summary.critical_path); });
    }};
}  // namespace listing

void for_each_path(const Summary& summary,
                   const std::function<void(const Phase&, std::string_view)>& visit) {
  analysis::PhasePaths paths;
  for (const Phase& phase : summary.phases) visit(phase, paths.next(phase));
}

std::optional<std::string> real_text(std::optional<double> value) {
  if (!value || !std::isfinite(*value)) return std::nullopt;
  return fmt::format("{}", *value);
}

void describe_shares(Fields& fields, std::span<const std::string_view> names,
                     std::span<const model::Ns> times) {
  for (std::size_t index = 0; index < names.size(); ++index) {
    fields.number(std::string(names[index]) + "_ns", times[index]);
  }
}

void describe_timing(Fields& fields, const analysis::Timing& timing) {
  fields.number("calls", timing.count);
  fields.number("total_ns", timing.total);
  fields.number("mean_ns", timing.mean());
  fields.number("min_ns", timing.min);
  fields.number("max_ns", timing.max);
}

void describe_gaps(Fields& fields, const analysis::Gaps& gaps) {
  describe_shares(fields, analysis::cause_names, gaps.times);
}

void describe_critical_path(Fields& fields, const analysis::CriticalPath& path) {
  describe_shares(fields, analysis::path_part_names, path.times);
}

}  // namespace kernscope::report
