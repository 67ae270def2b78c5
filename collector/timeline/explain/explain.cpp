#include "analysis/time/timer_sums.hpp"
#include "timeline/explain/critical_path.hpp"
#include "timeline/explain/device_writer.hpp"
#include "timeline/explain/stopwatch_writer.hpp"

namespace kernscope::timeline {
namespace {

using analysis::ThreadId;

// As many as the analysis replays: each costs a little for every launch.
constexpr std::size_t max_projected = 64;

/// Keeps an evenly spaced few of any number of steps.
class Sampler {
 public:
  void add(const analysis::Step& step) {
    if (step.thread == model::unknown || seen_++ % stride_ != 0) return;
    Example& example = examples.emplace_back(Example{step.call});
    if (!step.work.empty()) example.operation = step.work.front().operation->event;
    if (examples.size() < most) return;
    for (std::size_t index = 0; index < most / 2; ++index) examples[index] = examples[2 * index];
    examples.resize(most / 2);
    stride_ *= 2;
  }

  std::vector<Example> examples;

 private:
  static constexpr std::size_t most = 256;

  std::int64_t seen_ = 0, stride_ = 1;
};

Look look_of(const analysis::Timer& timer) {
  using Verdict = analysis::Timer::Verdict;
  return {.tone = timer.verdict == Verdict::sound     ? Look::Tone::sound_timer
                  : timer.verdict == Verdict::unknown ? Look::Tone::named
                                                      : Look::Tone::wrong_timer,
          .text = place_of(timer)};
}

Window no_work(Ns near) {
  return {near + 1, near};
}

void widen(Window& work, Window more) {
  work = work.start > work.end
             ? more
             : Window{std::min(work.start, more.start), std::max(work.end, more.end)};
}

class Watcher final : public analysis::Observer {
 public:
  Watcher(Contents& contents, Explanation& result)
      : catalog_(contents.catalog()),
        looks_(contents.looks),
        result_(result),
        shelf_{contents.cache},
        devices_(catalog_.devices.size(), DeviceWriter(catalog_, shelf_)) {}

  void memory_held(model::DeviceId device, Ns time, std::int64_t bytes) override {
    if (device != model::unknown) devices_[device].memory.hold(time, bytes);
  }

  void tensors_held(model::DeviceId device, Ns time, std::int64_t bytes) override {
    if (device != model::unknown) devices_[device].tensors.hold(time, bytes);
  }

  void begin(const analysis::Survey& survey) override {
    thread_of_track_ = survey.thread_of_track;
    for (const analysis::HostThread& thread : survey.threads) {
      threads_.push_back({{thread.process, thread.id},
                          thread.owner,
                          StripWriter(shelf_),
                          StopwatchWriter(shelf_)});
    }
  }

  void replayed(const analysis::Step& step) override { path_.add(step); }

  void step(const analysis::Step& step) override {
    if (step.thread == model::unknown) return;
    Thread& thread = threads_[step.thread];
    for (const analysis::Work& work : step.work) {
      own(thread, work.operation->event);
      if (thread.owner != model::unknown) own(threads_[thread.owner], work.operation->event);
    }
  }

  void operation(const analysis::Operation& operation) override {
    devices_[catalog_.track(operation.event).device].add_operation(operation.event);
  }

  void gap(Ns start, const analysis::Operation& next, std::span<const GapPart> parts) override {
    devices_[catalog_.track(next.event).device].add_gap(start, next, parts);
  }

  void phase_begins(const model::Event& range) override {
    std::vector<Open>& open = threads_[thread_of_track_[range.track]].open;
    if (open.size() < max_projected) open.push_back({range});
  }

  void phase_ends(const model::Event& range, std::int32_t node, std::int32_t depth,
                  const analysis::SpanTimes& times) override {
    Thread& thread = threads_[thread_of_track_[range.track]];
    const Open open = thread.take(range);
    Timed call{range, node, no_work(range.start), times};
    for (const auto& [device, work] : open.work) widen(call.work, work);
    thread.phase_calls.add(Glance::of(range.start, range.end, node),
                           pack(call, range.start, packer_));
    for (const auto& [device, work] : open.work) {
      devices_[device].add_phase(depth, work, looks_.of_range(range), call);
    }
  }

  void reading(std::size_t timer, const analysis::Lap& lap) override {
    if (timer == result_.timer_looks.size())
      result_.timer_looks.push_back(looks_.add(RowKind::stopwatches, {}));
    const analysis::SpanResult& span = lap.span;
    const Window work{span.work_start, span.work_end};
    threads_[lap.thread].stopwatches.add({{lap.start, lap.start + span.times.host},
                                          static_cast<std::int32_t>(timer),
                                          work.start <= work.end ? work : no_work(lap.start),
                                          span.times,
                                          lap.startup},
                                         result_.timer_looks[timer]);
  }

  void flagged(std::size_t detector, const analysis::Step& step) override {
    if (detector >= samplers_.size()) samplers_.resize(detector + 1);
    samplers_[detector].add(step);
  }

  void concluded(std::size_t detector, const std::string& id) override {
    if (detector < samplers_.size()) result_.examples[id] = samplers_[detector].examples;
  }

  void finish(const std::vector<std::int32_t>& nodes) override {
    result_.phase_of_node.resize(nodes.size());
    for (std::int32_t phase = 0; phase < std::ssize(nodes); ++phase) {
      result_.phase_of_node[nodes[phase]] = phase;
    }
  }

  /// Once the result has its summary.
  void complete(const Progress& progress) {
    for (DeviceWriter& device : devices_) result_.devices.push_back(device.finish());
    for (Thread& thread : threads_) {
      Explanation::Thread& done = result_.threads[thread.key];
      done = {thread.phase_calls.finish(), thread.stopwatches.finish()};
      if (thread.owner != model::unknown) done.owner = threads_[thread.owner].key;
    }
    for (std::size_t timer = 0; timer < result_.timer_looks.size(); ++timer) {
      looks_.set(result_.timer_looks[timer], look_of(result_.summary.timers[timer]));
    }
    result_.critical = path_.finish(shelf_, progress);
  }

 private:
  struct Open {
    model::Event range;
    std::vector<std::pair<model::DeviceId, Window>> work;
  };
  struct Thread {
    ThreadKey key;
    ThreadId owner;
    StripWriter phase_calls;
    StopwatchWriter stopwatches;
    std::vector<Open> open;  // Those that are projected.

    Open take(const model::Event& range) {
      const auto found = std::ranges::find(open.rbegin(), open.rend(), range, &Open::range);
      if (found == open.rend()) return {range};
      Open taken = std::move(*found);
      open.erase(std::next(found).base());
      return taken;
    }
  };

  void own(Thread& thread, const model::Event& operation) {
    const model::DeviceId device = catalog_.track(operation).device;
    const Window span{operation.start, operation.end};
    for (Open& open : thread.open) {
      const auto known =
          std::ranges::find_if(open.work, [&](const auto& work) { return work.first == device; });
      known != open.work.end() ? widen(known->second, span) : open.work.push_back({device, span});
    }
  }

  const model::Catalog& catalog_;
  Looks& looks_;
  Explanation& result_;
  const Shelf shelf_;
  std::vector<DeviceWriter> devices_;
  std::vector<Thread> threads_;
  std::vector<ThreadId> thread_of_track_;
  model::Packer packer_;

  // The other thread's.
  alignas(analysis::cache_line) std::vector<Sampler> samplers_;
  CriticalPath path_{catalog_.run};
};

}  // namespace

void explain(Contents& contents, analysis::Settings settings, const Progress& progress) {
  constexpr double analysis_share = 0.96;
  const auto result = std::make_shared<Explanation>();
  Watcher watcher(contents, *result);
  settings.keeps_iterations = true;
  settings.observer = &watcher;
  result->summary =
      analysis::summarize(*contents.recording, part_of(progress, 0, analysis_share), settings);
  watcher.complete(part_of(progress, analysis_share, 1));
  contents.explanation = result;
}

}  // namespace kernscope::timeline
