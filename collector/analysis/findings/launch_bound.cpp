#include <fmt/core.h>

#include "analysis/findings/places.hpp"
#include "support/units.hpp"

namespace kernscope::analysis {
namespace {

// A framework needs about this long to issue a launch, so a shorter operation cannot feed the GPU.
constexpr Ns short_operation = 30'000;

// A fused loop still has to look now and then whether it is done.
constexpr int waits_between_checks = 32;
constexpr std::int64_t min_launches = 30;
constexpr std::size_t max_sequence = 48;

class LaunchBound final : public Detector {
 public:
  explicit LaunchBound(const Evidence& evidence)
      : evidence_(evidence), places_(evidence), threads_(evidence.survey.threads.size()) {}

  // A sequence runs from one short operation through all that follow it closely.
  bool applies(const Step& step) override {
    if (step.thread == model::unknown) return false;
    Thread& thread = threads_[step.thread];
    const bool is_short = std::all_of(step.work.begin(), step.work.end(), [](const Work& work) {
      return work.duration < short_operation;
    });
    const bool may_fuse = is_short && step.host() < long_host_stretch && step.one_time == 0 &&
                          step.call_class != CallClass::graph_launch &&
                          !manages_memory(step.call_class) &&
                          (!step.blocks || step.loop != model::unknown);
    const bool continues = thread.in_sequence && may_fuse;
    const bool launches = !step.work.empty() && step.call_class != CallClass::graph_launch;
    thread.in_sequence = continues || (launches && is_short && !step.blocks);
    const bool is_kept = thread.waits % waits_between_checks == waits_between_checks - 1;
    if (continues && step.blocks) ++thread.waits;
    follows_wait_ = std::exchange(thread.has_just_waited, step.blocks);
    return continues && !is_kept;
  }

  void edit(Step& step) override {
    // After a wait the host works on the result, and that is no cost of launching.
    const Ns kept = std::min(step.host(), follows_wait_ ? step.host() : step.one_time_host);
    const Ns cost = step.host() - kept + step.own;
    host_time_ += cost;
    waits_ += step.blocks ? 1 : 0;
    launches_ += !step.work.empty() && !step.blocks ? 1 : 0;
    if (!step.work.empty()) places_.add(step, cost);
    step.arrival.lag = kept;
    step.own = 0;
    step.stop_waiting();
    for (Work& work : step.work) {
      gpu_time_ += work.duration;
      work.after_issue = 0;
      work.in_stream.lag = std::min<Ns>(work.in_stream.lag, 0);
    }
  }

  std::optional<Finding> conclude(Ns saving) const override {
    const std::int64_t count = places_.count();
    // If only read-backs follow a launch, or issuing is not what takes the time, the saving is that
    // of the waits alone.
    if (launches_ < min_launches || host_time_ < gpu_time_) return std::nullopt;
    const Loop* loop = places_.loop();
    const bool is_whole_loop = loop != nullptr && loop->operations.size() <= max_sequence &&
                               count * 2 >= loop->iterations * std::ssize(loop->operations);
    // A quicker host would also shorten long gaps, but those have other cures.
    const Summary& summary = evidence_.summary;
    const Ns short_gaps =
        summary.gaps.total() - summary.gaps[Cause::startup] - evidence_.host_waits.total;
    if (short_gaps <= 0) return std::nullopt;
    const bool has_waits = waits_ * 100 >= count;
    return Finding{
        .id = "launch-bound",
        .title = has_waits ? "Launch less, and read back less often" : "Fuse the small launches",
        .where = places_.where(),
        .evidence = fmt::format(
            "{} run for {} on average, and take {} each to issue{}", count_of(count, "operation"),
            duration_text(gpu_time_ / count), duration_text(host_time_ / count),
            is_whole_loop ? ": " + sequence_of(*loop, evidence_.names) + "." : "."),
        .advice = advice(has_waits, loop != nullptr && loop->grids_vary),
        .saving = std::min(saving, short_gaps)};
  }

 private:
  struct Thread {
    bool in_sequence = false, has_just_waited = false;
    std::int64_t waits = 0;
  };

  std::string advice(bool has_waits, bool grids_vary) const {
    const bool is_pytorch = evidence_.operators.size() > 0;
    std::string text = is_pytorch ? "Fuse them with torch.compile, or replay them as a CUDA graph."
                                  : "Fuse them, or replay them as a CUDA graph.";
    if (has_waits) text += fmt::format(" Read back {} times less often.", waits_between_checks);
    if (grids_vary) text += " As grids vary, that needs grid-stride kernels.";
    return text;
  }

  const Evidence& evidence_;
  Places places_;
  std::vector<Thread> threads_;
  bool follows_wait_ = false;
  Ns host_time_ = 0, gpu_time_ = 0;
  std::int64_t launches_ = 0, waits_ = 0;
};

}  // namespace

std::unique_ptr<Detector> launch_bound(const Evidence& evidence) {
  return std::make_unique<LaunchBound>(evidence);
}

}  // namespace kernscope::analysis
