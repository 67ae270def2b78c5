#include "analysis/replay/spans.hpp"

namespace kernscope::analysis {
namespace {

// Each costs a replay of every call. Spans nested deeper than this get no synchronized time.
constexpr std::size_t max_replayed = 64;

}  // namespace

struct Spans::Span {
  ThreadId thread = 0;
  Ns start = 0;
  Counters before;
  bool is_replayed = false;
  SpanResult result;
  Ns last_end = 0, last_replayed_end = 0;  // Of the call that ended last.
  SpanReplay replay;
};

Spans::Spans(const model::Catalog& catalog, const Survey& survey)
    : catalog_(catalog), survey_(survey), threads_(survey.threads.size()) {}

Spans::~Spans() = default;

Spans::Handle Spans::open(ThreadId id, Ns time) {
  if (spare_.empty()) spare_.push_back(std::make_unique<Span>());
  Handle span(spare_.back().release(), {this});
  spare_.pop_back();
  Thread& thread = threads_[id];
  span->thread = id;
  span->start = span->last_end = span->last_replayed_end = time;
  span->before = thread.counters;
  span->result = {};
  span->replay.restart(time);
  span->is_replayed = thread.replayed.size() < max_replayed;
  if (span->is_replayed) thread.replayed.push_back(span.get());
  return span;
}

void Spans::discard(Span* span) {
  if (span->is_replayed) std::erase(threads_[span->thread].replayed, span);
  spare_.emplace_back(span);
}

void Spans::add(const Step& step) {
  if (step.thread == model::unknown || step.is_poll) return;
  add_to(threads_[step.thread], step);
  const ThreadId owner = survey_.threads[step.thread].owner;
  if (owner != model::unknown) add_to(threads_[owner], step);
}

void Spans::add_to(Thread& thread, const Step& step) {
  Counters& counters = thread.counters;
  counters.launches += !step.work.empty() || step.lacks_record ? 1 : 0;
  counters.unrecorded += step.lacks_record ? 1 : 0;
  counters.waits += step.blocks && step.call_class != CallClass::release ? 1 : 0;
  for (const Work& work : step.work) {
    counters.gpu += work.duration;
    counters.stages[survey_.stages[work.operation->event.label]] += work.duration;
  }
  for (Span* span : thread.replayed) replay(*span, step);
}

void Spans::replay(Span& span, const Step& step) const {
  const auto [start, end] = span.replay.run(step);
  SpanResult& result = span.result;
  const Ns recorded_length = step.call.end - (step.arrival_from + step.host());
  result.inheritor.offer({recorded_length - (end.ns - start.ns), step.call.label});
  if (step.call.end >= span.last_end) {
    span.last_end = step.call.end;
    span.last_replayed_end = std::max(end.ns, span.start);
  }
  if (step.loop != model::unknown) result.loop = step.loop;
  if (step.blocks) result.synchronized_device = step.device;
  for (const Work& work : step.work) {
    const model::Event& event = work.operation->event;
    result.load.add(catalog_.label(event), static_cast<std::uint32_t>(event.value), work.duration);
    if (work.is_kernel) result.kernel.offer({work.duration + 1, event.label});
    result.work_start = std::min(result.work_start, event.start);
    if (event.end <= result.work_end) continue;
    result.work_end = event.end;
    result.work_device = step.device;
  }
}

SpanResult Spans::measure(const Span& span, Ns time) const {
  const Counters& now = threads_[span.thread].counters;
  SpanResult result = span.result;
  SpanTimes& times = result.times;
  result.waits = now.waits - span.before.waits;
  times.calls = 1;
  times.launches = now.launches - span.before.launches;
  times.unrecorded = span.is_replayed ? now.unrecorded - span.before.unrecorded : times.launches;
  if (survey_.threads[span.thread].launches_are_missing) times.unrecorded += times.launches + 1;
  times.gpu = now.gpu - span.before.gpu;
  for (std::size_t stage = 0; times.gpu > 0 && stage < std::size(stage_names); ++stage) {
    times.stages.times[stage] = now.stages.times[stage] - span.before.stages.times[stage];
  }
  times.host = time - span.start;
  times.inherited_wait = std::clamp<Ns>(span.last_end - span.last_replayed_end, 0, times.host);
  times.synchronized =
      std::max(times.host - times.inherited_wait, span.replay.latest_work_end() - span.start);
  return result;
}

}  // namespace kernscope::analysis
