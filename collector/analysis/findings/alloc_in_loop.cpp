#include <fmt/core.h>

#include "analysis/findings/places.hpp"
#include "support/units.hpp"

namespace kernscope::analysis {
namespace {

class AllocInLoop final : public Detector {
 public:
  explicit AllocInLoop(const Evidence& evidence) : places_(evidence) {}

  bool applies(const Step& step) override {
    return step.loop != model::unknown && manages_memory(step.call_class) && step.one_time == 0 &&
           !step.adds_memory;
  }

  void edit(Step& step) override {
    places_.add(step, step.call.duration());
    frees_wait_ |= step.blocks;
    step.stop_waiting();
    step.own = 0;
  }

  std::optional<Finding> conclude(Ns /*saving*/) const override {
    if (places_.count() < min_repeats) return std::nullopt;
    return Finding{
        .id = "alloc-in-loop",
        .title = "Allocate outside the loop",
        .where = places_.where(),
        .evidence = fmt::format("{}, which take {} in all.{}", places_.census(),
                                duration_text(places_.total()),
                                frees_wait_ ? " A free also waits for the whole device." : ""),
        .advice =
            "Allocate the largest size once and reuse it, or use a pool such as "
            "cudaMallocAsync."};
  }

 private:
  Places places_;
  bool frees_wait_ = false;
};

}  // namespace

std::unique_ptr<Detector> alloc_in_loop(const Evidence& evidence) {
  return evidence.summary.loops.empty() ? nullptr : std::make_unique<AllocInLoop>(evidence);
}

}  // namespace kernscope::analysis
