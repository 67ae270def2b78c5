#include <fmt/core.h>

#include <set>

#include "analysis/findings/places.hpp"
#include "support/units.hpp"

namespace kernscope::analysis {
namespace {

class SerializedThreads final : public Detector {
 public:
  explicit SerializedThreads(const Evidence& evidence) : evidence_(evidence), places_(evidence) {}

  // A thread that never calls CUDA alongside another only takes turns on purpose.
  bool applies(const Step& step) override {
    return step.thread != model::unknown && evidence_.survey.threads[step.thread].overlaps_others &&
           (!step.work.empty() || step.call_class == CallClass::wait_stream);
  }

  void edit(Step& step) override {
    if (step.work.empty()) {
      if (shared_.contains(step.wait.from)) step.wait.from = step.thread_work;
      return;
    }
    for (Work& work : step.work) {
      const model::Event& event = work.operation->event;
      const model::Track& track = evidence_.catalog.track(event);
      const ThreadId last = std::exchange(
          last_thread_.try_emplace(event.track, step.thread).first->second, step.thread);
      std::set<std::int32_t>& contexts = contexts_[{track.process, track.device}];
      contexts.insert(track.context);
      if (are_rivals(last, step.thread)) shared_.insert(work.in_stream.from);
      // Kernels gain from running together only as far as they leave multiprocessors free.
      const double share = work.is_kernel ? share_of_device(evidence_.catalog, event) : 0;
      Ns& uncounted = full_time_before_sharing_[work.in_stream.from];
      uncounted += static_cast<Ns>(static_cast<double>(work.duration) * share);
      if (!shared_.contains(work.in_stream.from) && contexts.size() == 1) continue;
      full_time_ += std::exchange(uncounted, 0);
      most_contexts_ = std::max(most_contexts_, contexts.size());
      threads_.insert(step.thread);
      places_.add(step, work.duration);
      work.in_stream = {step.thread_work, std::min(work.in_stream.lag, max_queue_latency)};
      work.after_legacy = work.for_resources = step.wait = {};
    }
  }

  bool only_closes_gaps() const override { return false; }

  std::optional<Finding> conclude(Ns saving) const override {
    if (threads_.size() < 2 || full_time_ >= evidence_.working_time()) return std::nullopt;
    return Finding{.id = "serialized-threads",
                   .title = "Give each thread its own stream",
                   .where = places_.where(),
                   .evidence = fmt::format(
                       "{} {}, so their {} run one at a time, for {} in all.",
                       count_of(std::ssize(threads_), "thread"),
                       most_contexts_ > 1 ? fmt::format("take turns in {} contexts", most_contexts_)
                                          : "queue on one stream",
                       count_of(places_.count(), "operation"), duration_text(places_.total())),
                   .advice = most_contexts_ > 1
                                 ? "Share the primary context, and use a stream for each thread."
                                 : "Create a stream for each, for copies too, or compile with "
                                   "--default-stream per-thread.",
                   .saving = std::min(saving, evidence_.working_time() - full_time_)};
  }

 private:
  static constexpr Ns max_queue_latency = 2000;

  // A worker and its owner take turns on purpose too.
  bool are_rivals(ThreadId one, ThreadId other) const {
    const std::vector<HostThread>& threads = evidence_.survey.threads;
    return one != other && threads[one].owner != other && threads[other].owner != one;
  }

  const Evidence& evidence_;
  Places places_;
  std::map<model::TrackId, ThreadId> last_thread_;
  std::map<std::pair<model::ProcessId, model::DeviceId>, std::set<std::int32_t>> contexts_;
  std::set<Register> shared_;  // Of the streams that several threads have used.
  std::set<ThreadId> threads_;
  std::size_t most_contexts_ = 0;
  std::map<Register, Ns> full_time_before_sharing_;
  Ns full_time_ = 0;
};

}  // namespace

std::unique_ptr<Detector> serialized_threads(const Evidence& evidence) {
  const bool has_any = std::ranges::any_of(evidence.survey.threads, &HostThread::overlaps_others);
  return has_any ? std::make_unique<SerializedThreads>(evidence) : nullptr;
}

}  // namespace kernscope::analysis
