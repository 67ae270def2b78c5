#include "analysis/time/timer_sums.hpp"

#include "analysis/time/verdicts.hpp"

#include "analysis/observer.hpp"

namespace kernscope::analysis {
namespace {

constexpr Ns tolerated_error = 50'000;  // For each reading.

}  // namespace

Timer::Verdict verdict_on(const Timer& timer) {
  const SpanTimes& times = timer.times;
  if (!times.is_known()) return Timer::Verdict::unknown;
  if (is_grave(times.synchronized - times.host, times)) return Timer::Verdict::stopped_early;
  if (is_grave(times.host - times.synchronized, times)) return Timer::Verdict::inherited_wait;
  return is_grave(timer.startup, times) ? Timer::Verdict::includes_startup : Timer::Verdict::sound;
}

bool is_grave(Ns error, const SpanTimes& times) {
  return error > times.synchronized / 10 && error > tolerated_error * times.calls;
}

TimerSums::TimerSums(const model::Catalog& catalog, Observer* observer) : observer_(observer) {
  std::map<std::array<std::int64_t, 4>, model::SiteId> first;
  for (const model::Site& site : catalog.sites) {
    const model::SiteId caller = site.caller != 0 ? originals_[site.caller] : 0;
    originals_.push_back(
        first.try_emplace({site.file, site.line, site.function, caller}, originals_.size())
            .first->second);
  }
}

void TimerSums::add(Key key, const Lap& lap) {
  key.start = originals_[key.start];
  key.stop = originals_[key.stop];
  const auto [entry, added] = index_.try_emplace(key, sums_.size());
  if (observer_ != nullptr) observer_->reading(entry->second, lap);
  if (added) return sums_.push_back({key, lap});
  Lap& total = sums_[entry->second].total;
  total.startup += lap.startup;
  total.span.times += lap.span.times;
  total.span.inheritor.offer(lap.span.inheritor);
  total.span.kernel.offer(lap.span.kernel);
  total.span.loop = std::max(total.span.loop, lap.span.loop);
}

std::vector<Timer> TimerSums::judge(const model::Catalog& catalog, const Names& names) const {
  const auto number = [&](model::DeviceId id) {
    return id != model::unknown ? catalog.devices[id].number : model::unknown;
  };
  std::vector<Timer> timers;
  for (const auto& [key, total] : sums_) {
    const SpanResult& span = total.span;
    Timer& timer = timers.emplace_back(
        Timer{.start = names.site(key.start),
              .stop = names.site(key.stop),
              .by_events = key.by_events,
              .times = span.times,
              .startup = total.startup,
              .kernel = span.kernel.amount > 0 ? names.operation(span.kernel.label) : "",
              .loop = span.loop,
              .waited_at = span.inheritor.amount > 0 ? names.call(span.inheritor.label) : "",
              .work_device = number(span.work_device),
              .synchronized_device = number(span.synchronized_device)});
    timer.verdict = verdict_on(timer);
  }
  std::map<std::pair<std::string, std::string>, int> users;
  for (const Timer& timer : timers) ++users[{timer.start, timer.stop}];
  for (std::size_t index = 0; index < timers.size(); ++index) {
    Timer& timer = timers[index];
    const model::Site& site = catalog.sites[sums_[index].key.start];
    if (site.line == 0 || users[{timer.start, timer.stop}] == 1) continue;
    timer.use = site.caller != 0       ? "from " + names.site(site.caller)
                : timer.kernel.empty() ? ""
                                       : "round " + timer.kernel;
  }
  return timers;
}

}  // namespace kernscope::analysis
