#include <fmt/core.h>

#include "analysis/findings/places.hpp"
#include "analysis/replay/work_edges.hpp"
#include "support/units.hpp"

namespace kernscope::analysis {
namespace {

constexpr std::size_t max_sequence = 16;
constexpr std::int64_t min_buckets = 8, min_distinct_grids = 4;

// Optimizers also run one sequence on tensors of many sizes. So a kernel must be known to gather or
// to aggregate; or else all must be the program's own, and go through the same grids repeatedly.
bool may_be_buckets(const Loop& loop, const std::map<std::string_view, Stage>& stages) {
  if (loop.operations.size() > max_sequence || loop.distinct_grids < min_distinct_grids ||
      loop.iterations < min_buckets * loop.runs ||
      (loop.grid_cycle > 0 && loop.grid_cycle < min_buckets) ||
      std::ranges::count(loop.operations, "memcpy DtoH") > 0) {
    return false;
  }
  const auto count = [&](Stage stage) {
    return std::ranges::count_if(loop.kernels,
                                 [&](auto& name) { return stages.at(name) == stage; });
  };
  if (count(Stage::traverse) > 0) return false;
  return count(Stage::gather) + count(Stage::aggregate) > 0 ||
         (loop.grid_cycle > 0 && loop.kernels.size() > 1 &&
          count(Stage::other) == std::ssize(loop.kernels));
}

// Of the loops that may be over buckets, the longest.
const Loop* find_buckets(const Summary& summary) {
  std::map<std::string_view, Stage> stages;
  for (const Loop& loop : summary.loops) {
    if (loop.operations.size() > max_sequence) continue;
    for (const std::string& name : loop.kernels) stages[name] = Stage::other;
  }
  for (const KernelTimes& kernel : summary.kernels) {
    if (const auto found = stages.find(kernel.name); found != stages.end()) {
      found->second = kernel.stage;
    }
  }
  const Loop* found = nullptr;
  for (const Loop& loop : summary.loops) {
    if ((found == nullptr || loop.total > found->total) && may_be_buckets(loop, stages))
      found = &loop;
  }
  return found;
}

/// A pass is a stretch of the loop's operations with no wait and no other work between them. The
/// levels of a traversal make none, as each must be read back to size the next.
class DegreeBucketing final : public Detector {
 public:
  DegreeBucketing(const Evidence& evidence, const Loop& loop)
      : evidence_(evidence),
        loop_(loop),
        places_(evidence),
        passes_(evidence.survey.threads.size()) {
    for (const model::Label& label : evidence.catalog.labels) {
      is_member_.push_back(
          model::runs_on_gpu(label.kind) &&
          std::ranges::count(loop.operations, evidence.catalog.strings[label.name]) > 0);
    }
  }

  bool applies(const Step& step) override {
    if (step.thread == model::unknown) return false;
    std::int64_t& launches = passes_[step.thread];
    if (step.work.empty() && !step.blocks) {
      return launches > sequence_ && step.call_class == CallClass::other && step.one_time == 0;
    }
    if (!is_in_loop(step)) {
      end_pass(launches);
      return false;
    }
    if (launches == loop_.grid_cycle * sequence_) end_pass(launches);
    if (launches < sequence_)
      longest_ = std::max(launches > 0 ? longest_ : 0, step.work.front().duration);
    return ++launches > sequence_ && step.one_time == 0;
  }

  // In one kernel, the buckets that each left multiprocessors free run side by side. Together they
  // still take as long as the longest.
  void edit(Step& step) override {
    if (!step.work.empty()) places_.add(step, step.host() + step.own);
    step.arrival.lag =
        step.host() < long_host_stretch ? std::min(step.host(), step.one_time_host) : step.host();
    step.own = 0;
    step.stop_waiting();
    for (Work& work : step.work) {
      gpu_time_ += work.duration;
      const double share =
          work.is_kernel ? share_of_device(evidence_.catalog, work.operation->event) : 1;
      const Ns beyond_longest = work.duration - longest_;
      longest_ = std::max(longest_, work.duration);
      work.duration =
          std::max(beyond_longest, static_cast<Ns>(static_cast<double>(work.duration) * share));
      work.after_issue = 0;
      work.in_stream.lag = std::min<Ns>(work.in_stream.lag, 0);
    }
  }

  bool only_closes_gaps() const override { return false; }

  std::optional<Finding> conclude(Ns /*saving*/) const override {
    std::map<std::int64_t, std::int64_t> launches = launches_by_buckets_;
    for (const std::int64_t open : passes_) launches[buckets_in(open)] += open;
    const std::int64_t buckets = heaviest(launches);
    if (buckets < min_buckets) return std::nullopt;
    return Finding{
        .id = "degree-bucketing",
        .title = "Reduce all buckets at once",
        .where = places_.where(),
        .evidence = fmt::format("One sequence is launched for each of {}, on grids of changing "
                                "size, and runs for {} on average: {}.",
                                count_of(buckets, "bucket"),
                                duration_text(gpu_time_ / places_.count() * sequence_),
                                sequence_of(loop_, evidence_.names)),
        .advice =
            "Use one fused reduce over all vertices, such as DGL's built-in fn.sum in place "
            "of a reduce function of your own."};
  }

 private:
  bool is_in_loop(const Step& step) const {
    if (step.blocks || step.work.size() != 1) return false;
    const model::Event& event = step.work.front().operation->event;
    return is_member_[event.label] && evidence_.catalog.track(event).process == loop_.process &&
           event.start >= loop_.start && event.start <= loop_.end;
  }

  // A bucket may skip a step, as that of degree 0 has nothing to gather.
  std::int64_t buckets_in(std::int64_t launches) const {
    return (launches + sequence_ / 2) / sequence_;
  }

  void end_pass(std::int64_t& launches) {
    if (launches > 0) launches_by_buckets_[buckets_in(launches)] += launches;
    launches = 0;
  }

  const Evidence& evidence_;
  const Loop& loop_;
  const std::int64_t sequence_ = std::ssize(loop_.operations);
  Places places_;
  std::vector<bool> is_member_;       // By label.
  std::vector<std::int64_t> passes_;  // By thread: the launches of its present pass.
  std::map<std::int64_t, std::int64_t> launches_by_buckets_;
  Ns gpu_time_ = 0;
  Ns longest_ = 0;  // Of the operations of the latest pass.
};

}  // namespace

std::unique_ptr<Detector> degree_bucketing(const Evidence& evidence) {
  const Loop* loop = find_buckets(evidence.summary);
  return loop != nullptr ? std::make_unique<DegreeBucketing>(evidence, *loop) : nullptr;
}

}  // namespace kernscope::analysis
