#include <fmt/core.h>

#include "analysis/phase_paths.hpp"
#include "analysis/time/timer_sums.hpp"
#include "base/theme.hpp"
#include "panels/guide.hpp"
#include "panels/tables.hpp"
#include "report/highlights.hpp"
#include "report/sections.hpp"
#include "report/wording.hpp"
#include "support/units.hpp"

namespace kernscope::viewer {
namespace {

using analysis::Phase;
using analysis::SpanTimes;
using analysis::Summary;
using model::Ns;

struct Span {
  enum class Kind { heading, timer, phase, framework_op };

  Kind kind = Kind::heading;
  std::string name, full_name;
  std::int32_t depth = 0;
  SpanTimes times;
  std::optional<Ns> true_time;
  bool misleads = false;  // Its host time does.
  std::string remark;
  Ns full_bar = 0;  // The longest time under its heading.
};

using Spans = std::vector<Span>;

// "12x too little".
std::string error_text(Ns read, Ns really) {
  const auto [least, most] = std::minmax(read, really);
  const double factor = share_of(static_cast<double>(most), static_cast<double>(least));
  const char* direction = read < really ? "too little" : "too much";
  if (factor < 1.5) return duration_text(most - least) + ' ' + direction;
  return fmt::format("{:.{}f}x {}", factor, factor < 10 ? 1 : 0, direction);
}

Span span_of(const Phase& phase, Span::Kind kind, std::string full_name) {
  const SpanTimes& times = phase.times;
  Span span{kind, phase.name.empty() ? "(unnamed)" : phase.name, std::move(full_name),
            phase.depth + 1, times};
  if (times.calls == 0) return span;
  if (!times.is_known()) {
    span.remark = "launches are missing";
    return span;
  }
  span.true_time = times.synchronized;
  span.misleads = analysis::is_grave(std::abs(times.synchronized - times.host), times);
  span.remark = span.misleads ? "host time is " + error_text(times.host, times.synchronized)
                              : report::stage_shares(times.stages);
  return span;
}

Spans timers_of(const Summary& summary, const std::vector<analysis::Timer>& timers) {
  Spans spans;
  for (const analysis::Timer& timer : timers) {
    if (timer.times.calls == 0) continue;
    const std::optional<Ns> really = report::true_time(timer);
    Span& span = spans.emplace_back(Span{Span::Kind::timer, place_of(timer), place_of(timer), 1,
                                         timer.times, really, report::is_wrong(timer),
                                         report::timer_note(summary, timer)});
    if (span.misleads && really) span.remark += ": " + error_text(timer.times.host, *really);
  }
  std::stable_partition(spans.begin(), spans.end(), [](const Span& span) { return span.misleads; });
  return spans;
}

// One with no calls stays only as the parent of one that has some.
Spans phases_of(const std::vector<Phase>& phases) {
  std::vector<bool> stays(phases.size());
  for (std::size_t index = phases.size(); index-- > 0;) {
    if (phases[index].times.calls > 0) stays[index] = true;
    if (stays[index] && phases[index].parent != model::unknown) stays[phases[index].parent] = true;
  }
  Spans spans;
  analysis::PhasePaths paths;
  for (std::size_t index = 0; index < phases.size(); ++index) {
    std::string path = paths.next(phases[index]);
    if (stays[index]) spans.push_back(span_of(phases[index], Span::Kind::phase, std::move(path)));
  }
  return spans;
}

Spans operators_of(const Summary& summary) {
  Spans spans;
  for (const Phase& phase : summary.operators) {
    spans.push_back(span_of(phase, Span::Kind::framework_op, phase.name));
  }
  return spans;
}

void add_group(const char* heading, Spans group, Spans& spans) {
  if (group.empty()) return;
  Ns longest = 0;
  for (const Span& span : group) {
    longest = std::max({longest, span.times.host, span.true_time.value_or(0)});
  }
  spans.push_back({.name = heading, .full_name = heading});
  for (Span& span : group) spans.emplace_back(std::move(span)).full_bar = longest;
}

QColor host_colour() {
  return mixed(theme().faint_text, theme().surface, 0.35);
}

std::vector<Column::Bar> bars_of(const Span& span, bool has_gpu) {
  const auto share = [&](Ns time) {
    return share_of(static_cast<double>(time), static_cast<double>(span.full_bar));
  };
  if (!has_gpu) return {{share(span.times.host), host_colour()}};
  return {{share(span.times.host), span.misleads ? theme().warning : host_colour()},
          {share(span.true_time.value_or(0)), theme().accent}};
}

std::vector<Column> columns_of(const std::shared_ptr<const Spans>& spans, bool has_gpu) {
  const auto figure = [spans](Ns SpanTimes::*member, bool needs_replay) {
    return [=](std::size_t row) {
      const SpanTimes& times = (*spans)[row].times;
      const bool is_known = times.calls > 0 && (!needs_replay || times.is_known());
      return is_known ? std::optional(times.*member) : std::nullopt;
    };
  };
  const auto alarm = [spans](std::size_t row) {
    return (*spans)[row].misleads ? theme().warning : QColor();
  };
  const Column name{.kind = Column::Kind::name, .title = "Name", .text = [spans](std::size_t row) {
                      return (*spans)[row].name;
                    }};
  const Column calls = count_column("Calls", figure(&SpanTimes::calls, false), 2);
  Column host = time_column("Host", "Its length on the host: what a plain timer reads.",
                            figure(&SpanTimes::host, false));
  host.colour = alarm;
  host.swatch = host_colour;
  Column really = time_column(
      "Synchronized",
      "What it really takes: what a timer would read with a device sync before each of its reads.",
      [spans](std::size_t row) { return (*spans)[row].true_time; });
  really.swatch = [] { return theme().accent; };
  const Column bars{.kind = Column::Kind::bars,
                    .amount = has_gpu ? really.amount : host.amount,
                    .bars = [=](std::size_t row) { return bars_of((*spans)[row], has_gpu); }};
  if (!has_gpu) return {name, calls, host, bars};
  return {name,
          calls,
          host,
          really,
          bars,
          time_column("GPU", "The summed durations of the operations that it launched.",
                      figure(&SpanTimes::gpu, true), 3),
          time_column("Inherited", "How long it waited for work that was launched before it.",
                      figure(&SpanTimes::inherited_wait, true), 4),
          {.kind = Column::Kind::note,
           .title = "Verdict, or stages",
           .text = [spans](std::size_t row) { return (*spans)[row].remark; },
           .colour = alarm,
           .minor = 1}};
}

void reveal(const Span& span, Guide& guide) {
  if (span.kind == Span::Kind::timer) guide.to_timer(span.full_name);
  if (span.kind == Span::Kind::phase) guide.to_phase(span.full_name);
  if (span.kind == Span::Kind::framework_op) {
    guide.to_longest({{model::Kind::framework_op, span.full_name}});
  }
}

}  // namespace

Table phase_table(const Scope& scope, const Progress& progress) {
  const Summary& summary = *scope.timeline->summary();
  const auto spans = std::make_shared<Spans>();
  add_group("Your timers",
            timers_of(summary, scope.range ? scope.timeline->timers_in(*scope.range, progress)
                                           : summary.timers),
            *spans);
  add_group("Phases",
            scope.range ? phases_of(scope.timeline->phases_in(*scope.range, progress))
                        : phases_of(summary.phases),
            *spans);
  add_group(scope.range ? "Operators, in the whole run" : "Operators", operators_of(summary),
            *spans);

  Table table{spans->size(), columns_of(spans, !summary.devices.empty())};
  for (const Span& span : *spans) table.depths.push_back(span.depth);
  table.has_headings = true;
  table.full_name = [spans](std::size_t row) { return (*spans)[row].full_name; };
  table.reveal = [spans, guide = scope.guide](std::size_t row) { reveal((*spans)[row], *guide); };
  table.caption =
      (summary.devices.empty() ? "Host time " : "What a host clock reads, and the true time, ") +
      where_text(scope.range);
  table.why_empty = summary.phases.empty() && summary.timers.empty()
                        ? "This recording has no phases and no timers. NVTX ranges, "
                          "kernscope::Phase and a framework's annotations would show here."
                        : "No phase or timer starts in the selected range.";
  return table;
}

}  // namespace kernscope::viewer
