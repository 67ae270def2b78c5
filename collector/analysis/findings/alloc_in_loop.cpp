#include <fmt/core.h>

#include "analysis/findings/places.hpp"
#include "support/units.hpp"

namespace kernscope::analysis {
namespace {

class AllocInLoop final : public Detector {
 public:
  explicit AllocInLoop(const Evidence& evidence) : catalog_(evidence.catalog), places_(evidence) {}

  bool applies(const Step& step) override {
    return step.loop != model::unknown && manages_memory(step.call_class) && step.one_time == 0 &&
           !step.adds_memory;
  }

  void edit(Step& step) override {
    places_.add(step, step.call.duration());
    all_pooled_ &= is_async_call(catalog_, step.call);
    frees_wait_ |= step.blocks;
    step.stop_waiting();
    step.own = 0;
  }

  bool frees_streams() const override { return frees_wait_; }

  std::optional<Finding> conclude(Ns /*saving*/) const override {
    if (places_.count() < min_repeats) return std::nullopt;
    return Finding{
        .id = "alloc-in-loop",
        .title = "Allocate outside the loop",
        .where = places_.where(),
        .evidence = fmt::format("{}, which take {} in all.{}", places_.census(),
                                duration_text(places_.total()),
                                frees_wait_ ? " A free also waits for the whole device." : ""),
        .advice = std::string("Allocate the largest size once and reuse it") +
                  (all_pooled_ ? "." : ", or use a pool such as cudaMallocAsync.")};
  }

 private:
  const model::Catalog& catalog_;
  Places places_;
  bool frees_wait_ = false, all_pooled_ = true;
};

}  // namespace

std::unique_ptr<Detector> alloc_in_loop(const Evidence& evidence) {
  return evidence.summary.loops.empty() ? nullptr : std::make_unique<AllocInLoop>(evidence);
}

}  // namespace kernscope::analysis
