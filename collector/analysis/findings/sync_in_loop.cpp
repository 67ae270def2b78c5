#include <fmt/core.h>

#include "analysis/findings/places.hpp"
#include "analysis/host/host_code.hpp"
#include "support/units.hpp"

namespace kernscope::analysis {
namespace {

class SyncInLoop final : public Detector {
 public:
  explicit SyncInLoop(const Evidence& evidence)
      : summary_(evidence.summary), host_waits_(evidence.host_waits), places_(evidence) {}

  // A wait that leaves other work queued starves nothing. Frees and large copies have findings of
  // their own.
  bool applies(const Step& step) override {
    return step.loop != model::unknown && step.drains && step.call_class != CallClass::release &&
           (step.work.empty() || step.work.back().operation->event.value <= max_small_copy_bytes ||
            step.work.back().is_kernel);
  }

  void edit(Step& step) override {
    places_.add(step, step.call.duration());
    reads_back_ |= !step.work.empty();
    step.stop_waiting();
    if (step.work.empty()) step.own = 0;
  }

  bool frees_streams() const override { return true; }

  std::optional<Finding> conclude(Ns saving) const override {
    saving -= time_waiting_for_batches();
    if (places_.count() < min_repeats || saving <= 0) return std::nullopt;
    return Finding{.id = "sync-in-loop",
                   .title = "Drop the waits in the loop",
                   .where = places_.where(),
                   .evidence = fmt::format("{}. The GPU runs dry at each.", places_.census()),
                   .advice = advice(),
                   .saving = saving};
  }

 private:
  // The replay hides these behind the GPU's work. But a loader that is late for most iterations
  // sets the pace, and delivers no sooner if it is asked sooner.
  Ns time_waiting_for_batches() const {
    constexpr std::int64_t most_waits_in_an_iteration = 4;
    if (summary_.host_code == nullptr ||
        host_waits_.count * most_waits_in_an_iteration < places_.count()) {
      return 0;
    }
    Ns time = 0;
    for (const HostCode::Place& place : summary_.host_code->places) {
      const bool awaits_others =
          place.activity == model::Activity::worker || place.activity == model::Activity::lock;
      if (place.when == HostTime::gaps && awaits_others) time += place.time;
    }
    return time;
  }

  std::string advice() const {
    const Loop* loop = places_.loop();
    const bool is_timed = std::ranges::any_of(summary_.timers, [&](const Timer& timer) {
      return timer.loop != model::unknown && &summary_.loops[timer.loop] == loop &&
             timer.times.calls >= min_repeats;
    });
    if (!reads_back_) {
      return is_timed ? "If the waits are there for a timer, time with CUDA events and read those "
                        "after the loop."
                      : "Wait once, after the loop: a stream keeps its work in order.";
    }
    return std::string(
               "Keep the values on the GPU, and read them every few iterations or into pinned "
               "memory without waiting.") +
           (loop != nullptr && loop->grids_vary
                ? " If they size the next grid, use grid-stride kernels."
                : "");
  }

  const Summary& summary_;
  const HostWaits& host_waits_;
  Places places_;
  bool reads_back_ = false;
};

}  // namespace

std::unique_ptr<Detector> sync_in_loop(const Evidence& evidence) {
  return evidence.summary.loops.empty() ? nullptr : std::make_unique<SyncInLoop>(evidence);
}

}  // namespace kernscope::analysis
