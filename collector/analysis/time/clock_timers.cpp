#include "analysis/time/clock_timers.hpp"

namespace kernscope::analysis {
namespace {

constexpr std::size_t max_chains = 24;  // For each thread. Each costs a replay of every call.

}  // namespace

ClockTimers::ClockTimers(const model::Catalog& catalog, const Survey& survey, const Graph& graph,
                         Spans& spans, TimerSums& sums)
    : survey_(survey),
      graph_(graph),
      spans_(spans),
      sums_(sums),
      places_(read_places(catalog)),
      chains_(survey.threads.size()) {}

ClockTimers::Chain& ClockTimers::chain_for(ThreadId thread, std::int32_t group) {
  std::vector<Chain>& chains = chains_[thread];
  for (Chain& chain : chains) {
    if (chain.group == group) return chain;
  }
  if (chains.size() < max_chains) return chains.emplace_back(Chain{group});
  Chain& oldest =
      *std::min_element(chains.begin(), chains.end(),
                        [](const Chain& a, const Chain& b) { return a.last_time < b.last_time; });
  release(oldest);
  return oldest = Chain{group};
}

void ClockTimers::add(const model::Event& read) {
  const ReadPlace& place = places_[read.label];
  if (place.spot == model::unknown) return;
  const ThreadId thread = survey_.thread_of_track[read.track];
  Chain& chain = chain_for(thread, place.group);
  const std::size_t order = first_seen_.try_emplace(place.spot, first_seen_.size()).first->second;
  const SpanResult span = chain.span ? spans_.measure(*chain.span, read.start) : SpanResult{};
  if (chain.held && span.times.launches + span.waits == 0 && !place.has_line) {
    // Without line tables, the reads of an inlined sleep or timed wait look like the user's own.
    chain.held_pause += span.times.host;
  } else if (chain.span && first_seen_[chain.last.spot] < order) {
    const Ns startup =
        graph_.one_time_work(thread).within(chain.last_time, read.start)[Cause::startup];
    take(chain, {{chain.last.site, place.site}, {span, startup}}, read.start);
  } else {
    // From one place to itself is a progress bar, and back to an earlier one is the way round a
    // loop.
    release(chain);
  }
  chain.last = place;
  chain.last_time = read.start;
  chain.span.reset();
  chain.span = spans_.open(thread, read.start);
}

void ClockTimers::take(Chain& chain, Reading reading, Ns time) {
  const SpanResult& span = reading.lap.span;
  // Launches, a read, nothing but a wait, a read: both were timed on purpose, and make one timer.
  if (chain.held && span.times.launches == 0 && span.waits > 0 &&
      chain.held->lap.span.work_end <= time + clock_tolerance) {
    SpanTimes& times = chain.held->lap.span.times;
    times.host += chain.held_pause;
    const Ns alone = times.host - times.inherited_wait + span.times.synchronized;
    times.host += span.times.host;
    // What follows the work's end is the wait's own return, which the first replay lacks.
    const Ns after_work = std::clamp<Ns>(time - chain.held->lap.span.work_end, 0, span.times.host);
    times.synchronized = std::min(times.host, std::max(times.synchronized + after_work, alone));
    times.inherited_wait = times.host - times.synchronized;
    chain.held->key.stop = reading.key.stop;
    return release(chain);
  }
  release(chain);
  if (span.times.launches == 0 && span.waits == 0) return;
  chain.held = reading;
  if (span.times.launches == 0 || span.waits > 0) release(chain);
}

void ClockTimers::release(Chain& chain) {
  if (chain.held) sums_.add(chain.held->key, chain.held->lap);
  chain.held.reset();
  chain.held_pause = 0;
}

void ClockTimers::finish() {
  for (std::vector<Chain>& chains : chains_) {
    for (Chain& chain : chains) release(chain);
  }
}

}  // namespace kernscope::analysis
