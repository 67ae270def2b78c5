#include <cmath>
#include <set>

#include "report/highlights.hpp"
#include "report/row_names.hpp"
#include "report/sections.hpp"
#include "report/wording.hpp"
#include "support/units.hpp"

namespace kernscope::report {
namespace {

using analysis::Phase;
using analysis::SpanTimes;
using analysis::Summary;
using analysis::Timer;
using model::Ns;

// Without it, one chain of wrappers would take all the rows.
constexpr double discount_per_level = 0.7;

// Where no GPU worked there is only host time.
Row span_header(const Summary& summary, const char* name, const char* share) {
  if (summary.devices.empty()) return {name, {"calls", "host", share}};
  return {name, {"calls", "host", "GPU", "inherited", "synced", share}};
}

std::vector<std::string> span_figures(const Summary& summary, const SpanTimes& times, Ns whole) {
  std::vector figures{count_text(times.calls), duration_text(times.host)};
  if (!summary.devices.empty()) {
    for (const Ns time : {times.gpu, times.inherited_wait, times.synchronized}) {
      figures.push_back(!times.is_known() ? "-" : time == 0 ? "0" : duration_text(time));
    }
  }
  figures.push_back(share_text(times.best_known(), whole));
  return figures;
}

// A phase never ranks above its parent, so any head of the ranking is a tree.
std::vector<std::size_t> phase_ranking(const std::vector<Phase>& phases, Ns whole) {
  std::vector<double> weights;
  weights.reserve(phases.size());
  for (const Phase& phase : phases) {
    const Ns time = std::max(phase.times.host, phase.times.best_known());
    const double own = time < whole / 200
                           ? 0
                           : static_cast<double>(time) * std::pow(discount_per_level, phase.depth);
    weights.push_back(phase.parent == model::unknown ? own : std::min(own, weights[phase.parent]));
  }
  std::vector<std::size_t> ranking = heaviest_rows(weights);
  // Trifles are shown only where they are few, or all that there is.
  if (phases.size() > max_ranked_rows && weights[ranking.front()] > 0) {
    std::erase_if(ranking, [&](std::size_t row) { return weights[row] == 0; });
  }
  return ranking;
}

// An operator with the very GPU time of a longer one is merely called by that.
std::vector<std::size_t> operator_ranking(const std::vector<Phase>& operators) {
  std::vector<std::size_t> ranking;
  std::set<Ns> gpu_times;
  for (const std::size_t row : first_rows(operators.size())) {
    const Phase& phase = operators[row];
    if (phase.name == "ProfilerStep") continue;  // It holds all the others.
    if (phase.times.gpu == 0 || gpu_times.insert(phase.times.gpu).second) ranking.push_back(row);
  }
  return ranking;
}

}  // namespace

std::string timer_note(const Summary& summary, const Timer& timer) {
  switch (timer.verdict) {
    case Timer::Verdict::stopped_early: return "stopped too early";
    case Timer::Verdict::inherited_wait: return "waited for earlier work";
    case Timer::Verdict::includes_startup: return "includes start-up";
    case Timer::Verdict::unknown: return "unknown";
    case Timer::Verdict::sound: break;
  }
  if (timer.loop == model::unknown) return "sound";
  const Ns loop = summary.loops[timer.loop].total;
  return "sound, " + (timer.times.host >= loop ? "all" : share_text(timer.times.host, loop)) +
         " of its loop";
}

std::optional<Ns> true_time(const Timer& timer) {
  if (timer.verdict == Timer::Verdict::unknown) return std::nullopt;
  const Ns startup = analysis::is_grave(timer.startup, timer.times) ? timer.startup : 0;
  return std::max<Ns>(0, timer.times.synchronized - startup);
}

Section phase_section(const Summary& summary) {
  Ns whole = 0;
  for (const Phase& phase : summary.phases) {
    if (phase.depth == 0) analysis::accumulate(whole, phase.times.best_known());
  }
  std::set<std::string_view> unfinished;
  for (const analysis::RangeTimes& range : summary.ranges) {
    if (range.unfinished) unfinished.insert(range.name);
  }
  const auto row = [&summary, whole, unfinished](std::size_t index) {
    const Phase& phase = summary.phases[index];
    return Row{row_name(phase) + (unfinished.contains(phase.name) ? " (unfinished)" : ""),
               span_figures(summary, phase.times, whole)};
  };
  return {span_header(summary, "PHASES", "share"), summary.phases.size(), row,
          phase_ranking(summary.phases, whole)};
}

Section operator_section(const Summary& summary) {
  const auto row = [&summary](std::size_t index) {
    const Phase& phase = summary.operators[index];
    return Row{phase.name, span_figures(summary, phase.times, summary.totals.captured)};
  };
  const std::size_t size = summary.operators.size();
  return {span_header(summary, "OPERATORS", "of run"), size, row,
          operator_ranking(summary.operators)};
}

Section timer_section(const Summary& summary) {
  const auto row = [&summary](std::size_t index) {
    const Timer& timer = summary.timers[index];
    const std::optional<Ns> really = true_time(timer);
    return Row{place_of(timer),
               {count_text(timer.times.calls), duration_text(timer.times.host),
                really ? duration_text(*really) : "-"},
               timer_note(summary, timer)};
  };
  // Wrong ones first, and then long ones.
  std::vector<double> weights;
  for (const Timer& timer : summary.timers) {
    const auto time =
        static_cast<double>(std::max({timer.times.host, timer.times.best_known(), Ns{1}}));
    weights.push_back(is_wrong(timer) ? time : -1 / time);
  }
  return {.header = {"YOUR TIMERS", {"calls", "it read", "really"}, "verdict"},
          .size = summary.timers.size(),
          .row = row,
          .ranking = heaviest_rows(weights),
          .notes_matter = true};
}

}  // namespace kernscope::report
