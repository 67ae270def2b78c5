#include <fmt/core.h>

#include "analysis/findings/detector.hpp"
#include "analysis/time/timer_sums.hpp"
#include "support/units.hpp"

namespace kernscope::analysis {
namespace {

std::string mean(Ns total, const Timer& timer) {
  return duration_text(total / timer.times.calls);
}

std::string measured(const Timer& timer) {
  return fmt::format("{} measured {}{}", place_of(timer), mean(timer.times.host, timer),
                     timer.times.calls > 1 ? " on average" : "");
}

std::string sync_call(const Timer& timer) {
  return timer.start.find(".py:") != std::string::npos ? "torch.cuda.synchronize() or its like"
                                                       : "cudaDeviceSynchronize";
}

Finding stopped_early(const Timer& timer) {
  Finding finding{
      .id = "unsynchronized-timer",
      .title = "Fix the timer",
      .evidence = fmt::format("{}, but its work took {}.", measured(timer),
                              mean(timer.times.synchronized, timer)),
      .advice = fmt::format("Call {} before each read of the clock.", sync_call(timer))};
  if (timer.by_events) {
    finding.evidence += " The events are on another stream than that work.";
    finding.advice = "Record both events on the stream that runs the work.";
  } else if (timer.synchronized_device != model::unknown && timer.work_device != model::unknown &&
             timer.synchronized_device != timer.work_device) {
    finding.evidence += fmt::format(" The sync covered device {}, and the work ran on device {}.",
                                    timer.synchronized_device, timer.work_device);
    finding.advice =
        fmt::format("Synchronize device {} before reading the clock.", timer.work_device);
  }
  return finding;
}

Finding inherited(const Timer& timer) {
  return {.id = "inherited-wait",
          .title = "Fix the timer",
          .evidence = fmt::format("{}, of which {} was waiting for earlier work{}.",
                                  measured(timer), mean(timer.times.inherited_wait, timer),
                                  timer.waited_at.empty() ? "" : ", in " + timer.waited_at),
          .advice = fmt::format("Call {} before each read of the clock.", sync_call(timer))};
}

Finding with_startup(const Timer& timer) {
  return {
      .id = "startup-in-timing",
      .title = "Warm up before timing",
      .evidence = fmt::format(
          "{} measured {}{}, of which {} was one-time set-up of CUDA, a kernel or the profiler.",
          place_of(timer), duration_text(timer.times.host), timer.times.calls > 1 ? " in all" : "",
          duration_text(timer.startup)),
      .advice = "Run the same work once, and wait for it, before starting the timer."};
}

std::string span_of(const Timer& timer) {
  const std::size_t colon = timer.start.rfind(':');
  const bool has_lines = colon != std::string::npos && !timer.start.ends_with(')');
  if (has_lines && timer.stop.starts_with(timer.start.substr(0, colon + 1))) {
    return timer.start == timer.stop ? timer.start
                                     : timer.start + "-" + timer.stop.substr(colon + 1);
  }
  if (has_lines) return timer.start + " to " + (timer.stop.empty() ? "?" : timer.stop);
  const char* const what = timer.by_events ? "the events" : "the timer";
  return timer.kernel.empty()
             ? fmt::format("{} in {}", what, timer.start.empty() ? "unknown code" : timer.start)
             : fmt::format("{} round {}", what, timer.kernel);
}

}  // namespace

std::string place_of(const Timer& timer) {
  return timer.use.empty() ? span_of(timer) : span_of(timer) + " " + timer.use;
}

std::vector<Finding> wrong_timers(const Summary& summary) {
  std::vector<Finding> findings;
  for (const Timer& timer : summary.timers) {
    const auto add = [&](Finding finding) {
      finding.where = place_of(timer);
      if (finding.evidence.starts_with("the ")) finding.evidence[0] = 'T';
      findings.push_back(std::move(finding));
    };
    if (timer.verdict == Timer::Verdict::stopped_early) add(stopped_early(timer));
    if (timer.verdict == Timer::Verdict::inherited_wait) add(inherited(timer));
    if (timer.verdict != Timer::Verdict::unknown && is_grave(timer.startup, timer.times))
      add(with_startup(timer));
  }
  return findings;
}

}  // namespace kernscope::analysis
