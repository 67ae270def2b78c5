#include "analysis/replay/graph.hpp"

namespace kernscope::analysis {
namespace {

using model::Direction;
using model::Memory;

// A call that waits for nothing takes less than this, so a longer one may have waited.
constexpr Ns max_usual_cost = 20'000;
constexpr Ns max_usual_wake = 5000;

constexpr int min_polls = 3;
constexpr std::size_t deep_queue = 64;

}  // namespace

Graph::Graph(const model::Recording& recording, const Survey& survey)
    : catalog_(recording.catalog()),
      survey_(survey),
      classes_(call_classes(catalog_)),
      queues_(catalog_),
      work_edges_(recording, queues_, recorded_),
      set_up_(catalog_),
      usual_cost_(catalog_.strings.size()) {
  recorded_.start_run(catalog_.run.start);
  for (const HostThread& thread : survey.threads) {
    threads_.push_back({queues_.new_register(), queues_.new_register(), queues_.new_register(),
                        nowhere, nullptr, survey.one_time_work.of(thread.process, thread.id)});
  }
}

Ns Graph::idle_from(const Thread& thread) const {
  return std::max(recorded_.at(thread.free).ns, recorded_.at(thread.work).ns);
}

Ns Graph::set_up_delay(ThreadId id, Ns start, Ns end) const {
  const Thread& thread = threads_[id];
  Ns delay = 0;
  const auto add = [&](const OneTimeWork::Stretch& piece) { delay += piece.end - piece.start; };
  thread.delays.each_set_up(start, end, add);
  thread.one_time.each_set_up(std::max(start, idle_from(thread)), end, add);
  return delay;
}

void Graph::begin_step() {
  static constexpr BareStep blank;  // Copying it is twice as quick as building one.
  static_cast<BareStep&>(step_) = blank;
  step_.work.clear();
}

Step& Graph::add_unlaunched(Operation& operation) {
  begin_step();
  step_.device = catalog_.track(operation.event).device;
  step_.work.push_back(
      work_edges_.describe(operation, queues_.stream_of(operation.event.track), std::nullopt));
  recorded_.run(step_.work.front(), {});
  return step_;
}

Step& Graph::add_call(const model::Event& call, Operation* linked) {
  begin_step();
  const bool took_effect = analysis::took_effect(catalog_.label(call));
  step_.call = call;
  step_.call_class = classes_[call.label];
  step_.thread = survey_.thread_of_track[call.track];
  process_ = survey_.threads[step_.thread].process;
  Thread& thread = threads_[step_.thread];
  gather(linked);
  step_.lacks_record = step_.call_class == CallClass::launch && took_effect && operations_.empty();

  StreamQueue* stream = find_stream();
  const Register target = took_effect ? find_target(stream) : nowhere;
  if (is_query(step_.call_class) &&
      (!took_effect || recorded_.at(target).ns > call.end + clock_tolerance)) {
    if (thread.polls++ == 0) thread.first_poll = call.start;
    thread.last_poll = call.end;
    step_.is_poll = true;
    return step_;
  }
  const Ns start = call.start - skip_polls(thread);
  const Ns was_idle_from = idle_from(thread);
  set_arrival(thread, start);
  set_wait(is_query(step_.call_class) && start == call.start ? nowhere : target, start, stream);
  add_work(stream, start + step_.own);
  if (took_effect) set_join(stream);
  recorded_.finish(step_, {call.end});
  latest_thread_ = thread.free;

  step_.drains = step_.blocks && recorded_.at(queues_.device(process_, step_.device)).ns <=
                                     call.end + clock_tolerance;
  step_.adds_memory = set_up_.adds_memory(step_);
  if (const Ns set_up = set_up_.share_of(step_); set_up > 0) {
    thread.one_time.add({call.start, call.start + set_up, Cause::startup});
  }
  thread.one_time.each_set_up(was_idle_from, call.end, [&](const OneTimeWork::Stretch& piece) {
    thread.delays.add(piece);
    const ThreadId owner = survey_.threads[step_.thread].owner;
    if (owner != model::unknown) threads_[owner].delays.add(piece);
  });
  const auto one_time = [&](Ns from, Ns to) {
    return std::max<Ns>(0, to - from) - thread.one_time.within(from, to)[Cause::host];
  };
  step_.one_time = one_time(call.start, call.end);
  step_.one_time_host = one_time(step_.arrival_from, start);
  return step_;
}

void Graph::gather(Operation* linked) {
  operations_.clear();
  detail_ = nullptr;
  for (; linked != nullptr; linked = linked->next) {
    const model::Label& label = catalog_.label(linked->event);
    if (label.kind == model::Kind::call_detail) {
      detail_ = &linked->event;
    } else if (!is_migration(label)) {
      operations_.push_back(linked);
    }
  }
  std::sort(operations_.begin(), operations_.end(), [](const Operation* a, const Operation* b) {
    return model::earlier(a->event, b->event);
  });
}

// Where a trace does not say, a call is taken to concern the stream that its thread used last.
StreamQueue* Graph::find_stream() {
  StreamQueue*& last = threads_[step_.thread].last_stream;
  const model::Label& named = catalog_.label(detail_ != nullptr ? *detail_ : step_.call);
  const bool is_graph = step_.call_class == CallClass::graph_launch;
  StreamQueue* stream = last;
  if (!operations_.empty() && !(is_graph && named.stream != model::unknown)) {
    stream = &queues_.stream_of(operations_.front()->event.track);
  } else if (named.stream != model::unknown) {
    const bool borrows_context = named.context == model::unknown && last != nullptr;
    stream =
        &queues_.stream(process_, borrows_context ? last->context : named.context, named.stream);
  }
  if (!operations_.empty()) last = stream;

  const bool has_own_stream = !operations_.empty() || named.stream != model::unknown;
  if (!has_own_stream && named.context != model::unknown) {
    step_.device = queues_.device_of_context(process_, named.context);
  }
  if (step_.device == model::unknown && stream != nullptr) step_.device = stream->device;
  return stream;
}

Register Graph::find_event(bool add) {
  Register& last = threads_[step_.thread].last_event;
  const std::int64_t handle = (detail_ != nullptr ? *detail_ : step_.call).value;
  Register event = handle != 0 ? queues_.event(process_, handle, add) : nowhere;
  // Some traces name the event of a wait, but not that of a record.
  if (add && event == nowhere) event = queues_.event(process_, -1 - step_.thread, true);
  if (add) last = event;
  const bool is_guess = handle == 0 || detail_ != nullptr;
  return event == nowhere && is_guess ? last : event;
}

Register Graph::find_target(StreamQueue* stream) {
  switch (step_.call_class) {
    case CallClass::release:
      if (is_async_call(catalog_, step_.call)) return nowhere;
      [[fallthrough]];
    case CallClass::wait_device:
    case CallClass::teardown: return queues_.device(process_, step_.device);
    case CallClass::wait_event:
    case CallClass::query_event: return find_event(false);
    case CallClass::wait_stream:
    case CallClass::query_stream: return stream != nullptr ? stream->drained() : nowhere;
    default: return nowhere;
  }
}

bool Graph::waits_for_own_work() const {
  if (operations_.empty()) return false;
  const model::Event& call = step_.call;
  const model::Event& last = operations_.back()->event;
  const model::Label& work = catalog_.label(last);
  if (work.kind == model::Kind::copy) {
    const bool is_async = is_async_call(catalog_, call);
    if (work.direction == Direction::device_to_host &&
        (!is_async || work.target == Memory::pageable)) {
      return last.end <= call.end + clock_tolerance;
    }
    if (work.direction == Direction::host_to_device &&
        (work.source == Memory::pageable ? last.value > max_small_copy_bytes : !is_async)) {
      return last.start < call.end;
    }
  }
  // Anything may block, as launches do under CUDA_LAUNCH_BLOCKING. It then returns just after.
  return last.duration() > max_usual_cost && last.end <= call.end &&
         call.end - last.end < max_usual_cost;
}

// Polling lasts as long as the GPU makes it, so it counts as part of the wait that ends it.
Ns Graph::skip_polls(Thread& thread) {
  const bool ends_polling = std::exchange(thread.polls, 0) >= min_polls &&
                            (is_query(step_.call_class) || spool::is_wait(step_.call_class));
  return ends_polling ? std::min(thread.last_poll, step_.call.start) - thread.first_poll : 0;
}

void Graph::set_arrival(Thread& thread, Ns start) {
  const ThreadId owner = survey_.threads[step_.thread].owner;
  const Ns own_last = recorded_.at(thread.free).ns;
  const Register partner = owner != model::unknown ? threads_[owner].free : thread.workers_free;
  Register from = own_last != long_ago ? thread.free : latest_thread_;
  step_.pause = own_last != long_ago ? start - own_last : 0;
  if (const ThreadId pacer = survey_.threads[step_.thread].pacer;
      pacer != model::unknown && step_.pause > long_host_stretch &&
      own_last < recorded_.at(threads_[pacer].free).ns) {
    from = threads_[pacer].free;
  }
  const Ns partner_last = recorded_.at(partner).ns;
  if (own_last < partner_last && partner_last <= start) from = partner;
  step_.arrival_from = recorded_.at(from).ns;
  step_.arrival = {from, start - step_.arrival_from};
  step_.thread_free = thread.free;
  step_.thread_work = thread.work;
  step_.workers_free = owner != model::unknown ? threads_[owner].workers_free : nowhere;
}

void Graph::set_wait(Register target, Ns start, const StreamQueue* stream) {
  const Ns end = step_.call.end;
  Ns& usual_cost = usual_cost_[catalog_.label(step_.call).name];
  step_.own = end - start;
  step_.blocks = target != nowhere || spool::is_wait(step_.call_class);

  if (waits_for_own_work()) {
    step_.blocks = true;
    const Ns until_start = std::clamp<Ns>(operations_.front()->event.start - start, 0, step_.own);
    const bool was_idle =
        recorded_.at(stream->drained()).ns <= start && until_start < max_usual_cost;
    step_.own = was_idle ? usual_cost = until_start : std::min(until_start, usual_cost);
    step_.after_own_work = 0;  // Known once the work is.
    return;
  }
  if (!operations_.empty()) {
    const std::size_t ended = step_.own > max_usual_cost ? stream->ended_by(end, recorded_) : 0;
    const std::size_t queued = stream->recent.size() - ended;
    // A slow launch into a deep queue waited for room, and a slow copy for the stream.
    if (ended > 0 &&
        (queued >= deep_queue || (queued == 0 && step_.call_class == CallClass::copy))) {
      target = stream->recent[ended - 1];
    } else if (stream->recent.size() == launch_queue_depth) {
      target = stream->recent.front();
    }
  }
  const Ns done = recorded_.at(target).ns;
  if (done > end + (step_.blocks ? clock_tolerance : 0)) {
    step_.blocks = spool::is_wait(step_.call_class);  // It did not wait for that after all.
  } else if (done > start + (step_.blocks ? 0 : max_usual_cost / 2)) {
    step_.own = std::min({step_.own, usual_cost, done - start});
    step_.wait = {target, end - done};
    if (step_.blocks) usual_wake_ = std::clamp<Ns>(end - done, 0, max_usual_wake);
  } else {
    if (done != long_ago) step_.wait = {target, std::min(end - done, usual_wake_)};
    if (step_.own < max_usual_cost) usual_cost = step_.own;
  }
}

void Graph::add_work(StreamQueue* stream, Ns issued) {
  Ns last_end = long_ago;
  for (Operation* operation : operations_) {
    // The nodes of a graph all count as work of the stream that it was launched into.
    const bool is_node = step_.call_class == CallClass::graph_launch;
    Work& work = step_.work.emplace_back(work_edges_.describe(
        *operation, is_node ? *stream : queues_.stream_of(operation->event.track), issued));
    work.extends.back() = step_.thread_work;
    last_end = std::max(last_end, recorded_.run(work, {issued}).ns);
  }
  if (step_.after_own_work) step_.after_own_work = step_.call.end - last_end;
}

void Graph::set_join(const StreamQueue* stream) {
  if (step_.call_class == CallClass::record_event) {
    step_.join = {.to = {find_event(true)}, .records = true};
    if (stream != nullptr) step_.join.from = {stream->drained(), stream->legacy};
  } else if (step_.call_class == CallClass::stream_wait_event && stream != nullptr) {
    // A guess at the stream would be wrong here more often than not.
    const model::Event& named = detail_ != nullptr ? *detail_ : step_.call;
    if (catalog_.label(named).stream == model::unknown || named.value == 0) return;
    step_.join = {{queues_.event(process_, named.value, false)},
                  {stream->tail, stream->with_blocking}};
  }
}

}  // namespace kernscope::analysis
