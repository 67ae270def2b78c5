#include "analysis/replay/work_edges.hpp"

namespace kernscope::analysis {
namespace {

// A longer delay is no latency: the operation was waiting for something.
constexpr Ns max_latency = 20'000;
constexpr Ns max_usual_launch_latency = 5000, max_usual_queue_latency = 2000;
constexpr std::size_t max_streams_searched = 32;

}  // namespace

double share_of_device(const model::Catalog& catalog, const model::Event& kernel) {
  if (catalog.track(kernel).device == model::unknown) return 1.0;
  const model::Label& shape = catalog.label(kernel);
  const model::Device& device = catalog.devices[catalog.track(kernel).device];
  const double threads = static_cast<double>(kernel.value) * shape.grid_y * shape.grid_z *
                         shape.block_x * shape.block_y * shape.block_z;
  const int resident =
      device.max_threads_per_multiprocessor > 0 ? device.max_threads_per_multiprocessor : 2048;
  const double capacity = static_cast<double>(device.multiprocessors) * resident;
  return threads > 0 && capacity > 0 ? std::min(1.0, threads / capacity) : 1.0;
}

WorkEdges::WorkEdges(const model::Recording& recording, Queues& queues, const Replay& recorded)
    : catalog_(recording.catalog()),
      queues_(queues),
      recorded_(recorded),
      devices_(catalog_.devices.size()),
      first_start_(catalog_.tracks.size(), INT64_MAX) {
  for (const model::Block& block : recording.blocks()) {
    first_start_[block.track] = std::min(first_start_[block.track], block.first_start);
  }
}

Work WorkEdges::describe(Operation& operation, StreamQueue& stream, std::optional<Ns> issued) {
  const model::Event& event = operation.event;
  const model::Track& track = catalog_.track(event);
  Work work{
      .operation = &operation,
      .duration = event.duration(),
      .is_kernel = catalog_.label(event).kind == model::Kind::kernel,
      .in_stream = {stream.drained()},
      .after_legacy = {stream.legacy},
      .extends = {stream.tail, stream.with_blocking, queues_.device(track.process, track.device)}};
  const bool is_first = stream.recent.empty();
  work.own = queues_.enqueue(stream);
  work.for_resources = {rival_for_resources(work, stream)};
  // Work that was launched before the recording began ran first, whatever the program does now.
  if (is_first && (!issued || first_start_[event.track] < event.start))
    work.for_resources = {origin};
  set_lags(work, stream, issued);
  note_use(stream, devices_[track.device]);
  return work;
}

// Even if it was long done, the last user would be in the way of a launch that came sooner.
Register WorkEdges::rival_for_resources(Work& work, const StreamQueue& stream) {
  const model::Event& event = work.operation->event;
  const model::Label& label = catalog_.label(event);
  Device& device = devices_[catalog_.track(event).device];
  const bool is_kernel = label.kind == model::Kind::kernel;
  LastUser* user = is_kernel                                             ? &device.kernels
                   : label.direction == model::Direction::host_to_device ? &device.uploads
                   : label.direction == model::Direction::device_to_host ? &device.downloads
                                                                         : nullptr;
  if (user == nullptr) return nowhere;
  const double share = is_kernel ? share_of_device(catalog_, event) : 1;
  work.engine = user->engine != nowhere ? user->engine : queues_.new_register();
  const LastUser last = std::exchange(*user, {work.own, &stream, share, work.engine});
  if (last.stream == nullptr || last.stream == &stream) return nowhere;
  return last.share + share > 1 || last.stream->context != stream.context ? last.end : nowhere;
}

// Stands in for the events that a trace does not record, and for any other resource.
Register WorkEdges::just_ended_elsewhere(const model::Event& event,
                                         const StreamQueue& stream) const {
  Register latest = nowhere;
  for (const StreamQueue* other : devices_[catalog_.track(event).device].streams) {
    const std::size_t ended = other != &stream ? other->ended_by(event.start, recorded_) : 0;
    if (ended > 0 && recorded_.at(other->recent[ended - 1]).ns > recorded_.at(latest).ns) {
      latest = other->recent[ended - 1];
    }
  }
  return latest;
}

void WorkEdges::note_use(const StreamQueue& stream, Device& device) {
  std::vector<const StreamQueue*>& streams = device.streams;
  if (!streams.empty() && streams.back() == &stream) return;
  std::erase(streams, &stream);
  if (streams.size() == max_streams_searched) streams.erase(streams.begin());
  streams.push_back(&stream);
}

// Whatever came last gets the whole delay, and the others the usual one.
void WorkEdges::set_lags(Work& work, const StreamQueue& stream, std::optional<Ns> issued) {
  const model::Event& event = work.operation->event;
  const auto time_of = [&](const Edge& edge) { return recorded_.at(edge.from).ns; };
  // Only neighbours in a stream are known to be ordered even when they overlap.
  for (Edge* edge : {&work.after_legacy, &work.for_resources}) {
    if (time_of(*edge) > event.start) *edge = {};
  }
  const auto edges = {&work.in_stream, &work.after_legacy, &work.for_resources};
  const auto last_edge = [&] {
    return std::max(edges, [&](Edge* a, Edge* b) { return time_of(*a) < time_of(*b); });
  };
  const Ns ready = std::max(issued.value_or(long_ago), time_of(*last_edge()));
  const bool follows_origin = work.for_resources.from == origin;
  if (!follows_origin && event.start - max_latency > ready) {
    const Register cause = just_ended_elsewhere(event, stream);
    if (recorded_.at(cause).ns > ready) work.for_resources = {cause};
  }

  Edge* last = follows_origin ? &work.for_resources : last_edge();
  const bool issue_was_last = !follows_origin && issued && *issued >= time_of(*last);
  for (Edge* edge : edges) {
    if (time_of(*edge) == long_ago) continue;
    edge->lag = event.start - time_of(*edge);
    if (edge != last || issue_was_last) edge->lag = std::min(edge->lag, queue_latency_);
  }
  if (!issued) return;
  const Ns delay = event.start - *issued;
  work.after_issue = issue_was_last ? delay : std::min(delay, launch_latency_);
  if (issue_was_last && work.is_kernel)
    launch_latency_ = std::clamp<Ns>(delay, 0, max_usual_launch_latency);
  if (!issue_was_last) queue_latency_ = std::clamp<Ns>(last->lag, 0, max_usual_queue_latency);
}

}  // namespace kernscope::analysis
