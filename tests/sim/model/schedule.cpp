#include "model/schedule.hpp"

#include <algorithm>

#include "model/failure.hpp"
#include "model/graph.hpp"
#include "model/host_work.hpp"
#include "tracing/records.hpp"

namespace kernscope::sim {
namespace {

Nanos transfer_ns(std::size_t bytes, std::size_t rate) {
  return hardware::shortest_work_ns + static_cast<Nanos>(bytes / rate);
}

// Finds the times of each kind of work, and records it.
struct Placer {
  Device& device;
  Placement& placement;
  Nanos present, ready;

  void book(Timeline& timeline, Nanos duration, std::int64_t units = 1) const {
    timeline.forget_before(present);
    placement.start = timeline.book({ready, duration, units, placement.context});
    placement.end = placement.start + duration;
  }

  void operator()(const Launch& launch) const {
    std::vector<Migration> faults;
    Nanos duration = launch.duration;
    for (const void* address : launch.managed) {
      if (const Migration fault = migrate(address, device.ordinal); fault.bytes > 0) {
        faults.push_back(fault);
        duration += fault_duration(fault);
      }
    }
    book(device.warp_slots, duration, launch.grid.count() * warp_slots(launch.block.count()));
    record_kernel(launch, placement);
    Placement stall = placement;
    for (const Migration& fault : faults) {
      stall.end = stall.start + fault_duration(fault);
      record_migration(fault, stall, true);
      stall.start = stall.end;
    }
  }

  void operator()(const Copy& copy) const {
    const bool local = !copy.source.on_host() && copy.source.device == copy.target.device;
    if (local) {
      book(device.local_engine, transfer_ns(copy.rows.bytes(), hardware::device_rate));
    } else {
      const std::size_t rate = copy.pageable() ? hardware::pageable_rate : hardware::pinned_rate;
      book(engine_towards(copy.target.device), transfer_ns(copy.rows.bytes(), rate));
    }
    record_copy(copy, placement);
  }

  void operator()(const Fill& fill) const {
    book(device.local_engine, transfer_ns(fill.rows.bytes(), hardware::device_rate));
    record_fill(fill, placement);
  }

  void operator()(const Prefetch& prefetch) const {
    const Migration migration = migrate(prefetch.address, prefetch.device);
    book(engine_towards(prefetch.device), transfer_ns(migration.bytes, hardware::pinned_rate));
    if (migration.bytes > 0) record_migration(migration, placement, false);
  }

  void operator()(const HostCall&) const { placement.start = placement.end = ready; }

  Timeline& engine_towards(int target) const {
    return target == device.ordinal ? device.upload_engine : device.download_engine;
  }

  static Nanos fault_duration(const Migration& fault) {
    return hardware::fault_ns + static_cast<Nanos>(fault.bytes / hardware::fault_rate);
  }
};

Placement placement_in(const Stream& stream) {
  return {static_cast<std::uint32_t>(stream.context->device->ordinal), stream.context->id,
          stream.id};
}

// Blocks while the stream's queue is full. Returns the time.
Nanos await_room(Stream& stream, GpuLock& lock) {
  for (;;) {
    const Nanos present = now();
    while (!stream.queue.empty() && stream.queue.front() <= present) stream.queue.pop_front();
    if (stream.queue.size() < hardware::queue_depth) return present;
    const Nanos room = stream.queue.front();
    lock.unlock();
    wait_until(room);
    record_overhead(CUPTI_ACTIVITY_OVERHEAD_COMMAND_BUFFER_FULL, present);
    lock.lock();
  }
}

void enqueue(Stream& stream, Nanos end) {
  extend(stream, end);
  stream.queue.push_back(end);
}

}  // namespace

void submit(CUstream handle, const Work& work) {
  GpuLock lock = lock_gpu();
  Stream& stream = find_stream(handle, lock);
  if (capturing(stream)) return capture_work(stream, work);
  if (const auto* launch = std::get_if<Launch>(&work); launch && launch->body.run) {
    const Nanos earliest = std::max(now(), ready_time(stream)) + hardware::latency_ns();
    lock.unlock();
    return submit(handle, with_body_run(*launch, earliest));
  }
  const Nanos present = await_room(stream, lock);
  const Nanos submitted = present + hardware::launch_ns();
  const Nanos ready = std::max(submitted, ready_time(stream)) + hardware::latency_ns();
  Placement placement = placement_in(stream);
  std::visit(Placer{*stream.context->device, placement, present, ready}, work);
  enqueue(stream, placement.end);
  lock.unlock();

  perform(work, placement);
  if (const Nanos time = blocks_until(work, placement)) {
    await(time);
  } else if (submitted > present) {
    wait_until(submitted);
  }
}

void submit_graph(CUstream handle, const CUgraphExec_st& executable) {
  const auto& nodes = executable.graph.nodes;
  std::vector<Placement> placements;
  placements.reserve(nodes.size());
  GpuLock lock = lock_gpu();
  Stream& stream = find_stream(handle, lock);
  refuse_if_captured(stream.point, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
  const Nanos present = await_room(stream, lock);
  const Nanos submitted = present + hardware::launch_ns();
  const Nanos begin = std::max(submitted, ready_time(stream));
  Nanos end = begin;
  for (const Graph::Node& node : nodes) {
    Nanos ready = begin;
    for (const std::size_t earlier : node.after) ready = std::max(ready, placements[earlier].end);
    ready += hardware::latency_ns() / 2;
    Placement& placement = placements.emplace_back(placement_in(stream));
    placement.graph = executable.id;
    placement.node = static_cast<std::uint32_t>(placements.size() - 1);
    if (node.side_stream != 0) placement.stream = node.side_stream;
    std::visit(Placer{*stream.context->device, placement, present, ready}, node.work);
    end = std::max(end, placement.end);
  }
  enqueue(stream, end);
  lock.unlock();

  for (std::size_t i = 0; i < nodes.size(); ++i) perform(nodes[i].work, placements[i]);
  wait_until(submitted);
}

Nanos ready_time(const Stream& stream) {
  const Context& context = *stream.context;
  if (&stream == &context.legacy) return context.blocking_streams_drained;
  return stream.blocking() ? std::max(stream.drained, context.legacy.drained) : stream.drained;
}

void extend(Stream& stream, Nanos time) {
  Context& context = *stream.context;
  stream.drained = std::max(ready_time(stream), time);
  context.drained = std::max(context.drained, stream.drained);
  if (stream.blocking()) {
    context.blocking_streams_drained = std::max(context.blocking_streams_drained, stream.drained);
  }
}

bool finished(Nanos time) {
  return time <= now() && !host_work_pending(time);
}

void await(Nanos time) {
  wait_until(std::max(time, now()) + hardware::latency_ns(), gpu().spin);
  await_host_work(time);
}

void drain(Context& context) {
  GpuLock lock = lock_gpu();
  const Nanos time = context.drained;
  lock.unlock();
  await(time);
}

}  // namespace kernscope::sim
