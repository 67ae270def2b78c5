#include "analysis/replay/queues.hpp"

namespace kernscope::analysis {
namespace {

// Some sources number each event anew, so the oldest give up their registers.
constexpr std::size_t max_events = 16384;

}  // namespace

Queues::Queues(const model::Catalog& catalog)
    : catalog_(catalog), by_track_(catalog.tracks.size()) {
  for (const model::Context& known : catalog.contexts) {
    contexts_[{known.process, known.context}] = {known.device, known.default_stream};
  }
  for (const model::Stream& known : catalog.streams) {
    kinds_[{known.process, known.context, known.stream}] = known.kind;
  }
}

StreamQueue& Queues::stream(model::ProcessId process, std::int32_t context_id,
                            std::int32_t stream) {
  const auto [entry, added] = streams_.try_emplace({process, context_id, stream});
  StreamQueue& queue = entry->second;
  if (!added) return queue;

  Context& context = contexts_[{process, context_id}];
  if (context.legacy == nowhere) {
    context.legacy = new_register();
    context.with_blocking = new_register();
  }
  // A stream of unknown kind is taken to be non-blocking, as those of frameworks are.
  const model::StreamKind kind = kinds_[entry->first];
  queue.device = context.device;
  queue.context = context_id;
  queue.is_legacy = kind == model::StreamKind::legacy || stream == context.default_stream;
  queue.tail = queue.is_legacy ? context.legacy : new_register();
  if (queue.is_legacy || kind == model::StreamKind::blocking)
    queue.with_blocking = context.with_blocking;
  if (!queue.is_legacy && kind == model::StreamKind::blocking) queue.legacy = context.legacy;
  return queue;
}

StreamQueue& Queues::stream_of(model::TrackId track_id) {
  StreamQueue*& queue = by_track_[track_id];
  if (queue == nullptr) {
    const model::Track& track = catalog_.tracks[track_id];
    // Without contexts, equal stream numbers on two devices must still be two streams.
    const std::int32_t context =
        track.context != model::unknown ? track.context : -2 - track.device;
    queue = &stream(track.process, context, track.stream);
    queue->device = contexts_[{track.process, context}].device = track.device;
  }
  return *queue;
}

Register Queues::enqueue(StreamQueue& stream) {
  const bool is_full = stream.recent.size() == launch_queue_depth;
  stream.recent.push_back(is_full ? stream.recent.front() : new_register());
  if (is_full) stream.recent.pop_front();
  return stream.recent.back();
}

Register Queues::device(model::ProcessId process, model::DeviceId device) {
  Register& all_work = devices_[{process, device}];
  if (all_work == nowhere) all_work = new_register();
  return all_work;
}

model::DeviceId Queues::device_of_context(model::ProcessId process, std::int32_t context) const {
  const auto found = contexts_.find({process, context});
  return found != contexts_.end() ? found->second.device : model::unknown;
}

Register Queues::event(model::ProcessId process, std::int64_t handle, bool add) {
  if (const auto found = events_.find({process, handle}); found != events_.end())
    return found->second;
  if (!add) return nowhere;
  Register index = nowhere;
  if (event_order_.size() == max_events) {
    index = events_.extract(event_order_.front()).mapped();
    event_order_.pop_front();
  }
  event_order_.emplace_back(process, handle);
  return events_[{process, handle}] = index != nowhere ? index : new_register();
}

}  // namespace kernscope::analysis
