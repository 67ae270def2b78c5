#include "analysis/time/clock_timers.hpp"

namespace kernscope::analysis {
namespace {

constexpr std::size_t max_running = 24;  // For each thread. Each costs a replay of every call.

// Launches, a read, nothing but a wait, a read: both were timed on purpose, and make one timer.
void join(SpanResult& launches, Ns pause, const SpanTimes& wait, Ns end) {
  SpanTimes& times = launches.times;
  const Ns alone = times.host + pause - times.inherited_wait + wait.synchronized;
  times.host += pause + wait.host;
  // What follows the work's end is the wait's own return, which the first replay lacks.
  const Ns after_work = std::clamp<Ns>(end - launches.work_end, 0, wait.host);
  times.synchronized = std::min(times.host, std::max(times.synchronized + after_work, alone));
  times.inherited_wait = times.host - times.synchronized;
}

}  // namespace

void ClockTimers::drop_if(std::vector<Running>& all, auto is_over) {
  for (Running& running : all) {
    if (!is_over(running)) continue;
    commit(running.held);
    running.span.reset();
  }
  std::erase_if(all, [](const Running& running) { return !running.span; });
}

void ClockTimers::add(const model::Event& read) {
  const ReadPlan& plan = survey_.read_plan;
  const ReadPlace& place = plan.places[read.label];
  if (place.spot == model::unknown) return;
  const ThreadId thread = survey_.thread_of_track[read.track];
  std::vector<Running>& all = running_[thread];
  const ReadPlan::Spot& spot = plan.spots[place.spot];

  const auto start = std::find_if(all.rbegin(), all.rend(), [&](const Running& running) {
    return spot.start == ReadPlan::last_read ? running.place.group == place.group
                                             : running.place.spot == spot.start;
  });
  std::optional<Held> held;
  std::int32_t spent = model::unknown;
  if (start != all.rend()) {
    held = stop(*start, read, thread);
    if (plan.spots[start->place.spot].stops == 1) spent = start->place.spot;
  }
  const bool is_final = read.start == plan.final_read[read.track];
  const bool is_full = all.size() == max_running;
  drop_if(all, [&](const Running& running) {
    return is_final || running.place.spot == spent || running.place.spot == place.spot ||
           (is_full && &running == all.data());
  });
  if (spot.stops == 0 || is_final) return commit(held);
  all.push_back({place, read.start, spans_.open(thread, read.start), held});
}

std::optional<ClockTimers::Held> ClockTimers::stop(Running& running, const model::Event& read,
                                                   ThreadId thread) {
  const ReadPlace& place = survey_.read_plan.places[read.label];
  const SpanResult span = spans_.measure(*running.span, read.start);
  const bool is_empty = span.times.launches + span.waits == 0;
  std::optional<Held> held = std::exchange(running.held, std::nullopt);
  // Without line tables, the reads of an inlined sleep or timed wait look like the user's own.
  if (held && is_empty && place.line == 0) {
    held->pause += span.times.host;
    return held;
  }
  const bool is_lap = survey_.read_plan.spots[place.spot].start == ReadPlan::last_read;
  const bool mends = held && !is_lap && !is_empty && span.times.launches == 0 &&
                     held->lap.span.work_end <= read.start + clock_tolerance;
  if (mends) {
    join(held->lap.span, held->pause, span.times, read.start);
    held->key.stop = place.site;
  }
  commit(held);
  if (mends || is_empty) return std::nullopt;

  const model::SiteId first =
      is_lap ? lap_starts_.try_emplace(place.site, running.place.site).first->second
             : running.place.site;
  const Ns startup = graph_.set_up_delay(thread, running.since, read.start);
  held = Held{{first, place.site}, {span, startup, thread, running.since}};
  if (span.waits > 0) commit(held);
  return held;
}

void ClockTimers::commit(std::optional<Held>& held) {
  if (held) sums_.add(held->key, held->lap);
  held.reset();
}

}  // namespace kernscope::analysis
