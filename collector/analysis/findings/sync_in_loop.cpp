#include <fmt/core.h>

#include "analysis/findings/places.hpp"
#include "support/units.hpp"

namespace kernscope::analysis {
namespace {

class SyncInLoop final : public Detector {
 public:
  explicit SyncInLoop(const Evidence& evidence) : summary_(evidence.summary), places_(evidence) {}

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

  std::optional<Finding> conclude(Ns /*saving*/) const override {
    if (places_.count() < min_repeats) return std::nullopt;
    return Finding{.id = "sync-in-loop",
                   .title = "Drop the waits in the loop",
                   .where = places_.where(),
                   .evidence = fmt::format("{}. The GPU runs dry at each.", places_.census()),
                   .advice = advice()};
  }

 private:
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
  Places places_;
  bool reads_back_ = false;
};

}  // namespace

std::unique_ptr<Detector> sync_in_loop(const Evidence& evidence) {
  return evidence.summary.loops.empty() ? nullptr : std::make_unique<SyncInLoop>(evidence);
}

}  // namespace kernscope::analysis
