#include "analysis/time/event_timers.hpp"

namespace kernscope::analysis {
namespace {

constexpr std::size_t max_started = 16;  // For each thread. Each costs a replay of every call.

constexpr std::ptrdiff_t max_spent = 2;

// Less is a cleared counter or the like, which nobody sets out to time.
constexpr Ns least_timed_work = 20'000;

}  // namespace

EventTimers::EventTimers(const model::Catalog& catalog, const Survey& survey, const Graph& graph,
                         Spans& spans, TimerSums& sums)
    : catalog_(catalog),
      survey_(survey),
      graph_(graph),
      spans_(spans),
      sums_(sums),
      started_(survey.threads.size()) {}

void EventTimers::add(const Step& step) {
  if (survey_.timed_events.empty() || step.thread == model::unknown) return;
  const model::ProcessId process = survey_.threads[step.thread].process;
  for (const Work& work : step.work) {
    for (const ThreadId thread : {step.thread, survey_.threads[step.thread].owner}) {
      if (thread == model::unknown) continue;
      for (Started& started : started_[thread]) {
        started.first_work_end = std::min(started.first_work_end, work.operation->event.end);
        const bool is_elsewhere = started.device != model::unknown &&
                                  started.device != catalog_.track(work.operation->event).device;
        if (is_elsewhere) started.work_elsewhere += work.duration;
        if (work.extends.front() == started.stream) started.work_in_stream += work.duration;
        if (started.first_kernel == 0 && work.is_kernel)
          started.first_kernel = catalog_.label(work.operation->event).name;
      }
    }
  }
  if (step.join.records) note_record(step, process);
  if (step.call_class == CallClass::elapsed_time && catalog_.label(step.call).result == 0) {
    const auto asked = unread_.extract({process, step.call.value, step.call.extra});
    if (!asked.empty()) sums_.add(asked.mapped().first, asked.mapped().second);
  }
}

void EventTimers::note_record(const Step& step, model::ProcessId process) {
  const std::int64_t event = step.call.value;
  const model::SiteId site = catalog_.label(step.call).site;
  const Ns reached = graph_.recorded().at(step.join.to[0]).ns;
  std::vector<Started>& open = started_[step.thread];
  for (Started& started : open) {
    if (!started.ends->contains(event)) continue;
    ++started.ends_seen;
    const Lap lap = lap_of(started, step, reached);
    const TimerSums::Key key{started.site, site, true, started.first_kernel};
    unread_.erase({process, started.event, event});
    if (lap.span.times.launches > 0) unread_[{process, started.event, event}] = {key, lap};
  }
  // A start that has met all its ends is seldom used again, so only the latest few are kept.
  auto spent = std::ranges::count_if(
      open, [](const Started& started) { return started.ends_seen >= started.ends->size(); });
  std::erase_if(open, [&](const Started& started) {
    return started.event == event ||
           (started.ends_seen >= started.ends->size() && spent-- > max_spent);
  });
  const auto timed = survey_.timed_events.find({process, event});
  if (timed == survey_.timed_events.end()) return;
  if (open.size() == max_started) open.erase(open.begin());
  open.push_back({event, &timed->second, 0, site, reached, INT64_MAX,
                  spans_.open(step.thread, step.call.end), step.device, step.join.from[0]});
}

// Events time their stream, and inherit nothing. Work that runs beside it on another stream is left
// out on purpose, so they are wrong only if they time next to none of their device's work, and the
// program has not chosen their stream for work of its own.
Lap EventTimers::lap_of(const Started& started, const Step& stop, Ns reached) const {
  Lap lap{spans_.measure(*started.span, stop.call.end), 0, stop.thread, started.reached};
  SpanTimes& times = lap.span.times;
  times.host = std::max<Ns>(0, reached - started.reached);
  times.inherited_wait = 0;
  const Ns work = times.gpu - (started.work_elsewhere < times.gpu ? started.work_elsewhere : 0);
  const bool times_a_share = started.first_work_end <= reached && times.host >= work / 20;
  if (times_a_share || started.work_in_stream >= least_timed_work) times.synchronized = times.host;
  times.synchronized = std::max(times.synchronized, times.host);
  lap.startup = graph_.set_up_delay(stop.thread, started.reached, stop.call.end);
  return lap;
}

}  // namespace kernscope::analysis
