#include <algorithm>

#include "driver/entry.hpp"
#include "model/graph.hpp"
#include "model/schedule.hpp"
#include "tracing/records.hpp"
#include "tracing/subscriber.hpp"

namespace kernscope::sim {
namespace {

CUresult record(CUevent event_handle, CUstream stream_handle) {
  spend(hardware::latency_ns());
  GpuLock lock = lock_gpu();
  Stream& stream = find_stream(stream_handle, lock);
  Event& event = find_event(event_handle, lock);
  require(event.context == stream.context, CUDA_ERROR_INVALID_HANDLE);
  const bool captured = capturing(stream);
  event.point = stream.point;
  event.time = 0;
  if (captured) return CUDA_SUCCESS;
  extend(stream, now());
  event.time = stream.drained;
  event.recording = ++gpu().event_recordings;
  record_event(event, stream);
  return CUDA_SUCCESS;
}

}  // namespace

DRIVER_CALL(cuStreamCreate) {
  return give(p.phStream, &create_stream(current_context(), p.Flags, 0));
}

DRIVER_CALL(cuStreamCreateWithPriority) {
  return give(p.phStream, &create_stream(current_context(), p.flags, p.priority));
}

DRIVER_CALL(cuStreamDestroy_v2) {
  GpuLock lock = lock_gpu();
  require(gpu().streams.contains(p.hStream), CUDA_ERROR_INVALID_HANDLE);
  refuse_if_captured(p.hStream->point, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
  lock.unlock();
  announce_resource(CUPTI_CBID_RESOURCE_STREAM_DESTROY_STARTING, p.hStream->context, p.hStream);
  lock.lock();
  gpu().streams.erase(p.hStream);
  return CUDA_SUCCESS;
}

DRIVER_CALL(cuStreamGetCtx) {
  GpuLock lock = lock_gpu();
  return give(p.pctx, find_stream(p.hStream, lock).context);
}

DRIVER_CALL(cuStreamGetFlags) {
  GpuLock lock = lock_gpu();
  return give(p.flags, find_stream(p.hStream, lock).flags);
}

DRIVER_CALL(cuStreamGetPriority) {
  GpuLock lock = lock_gpu();
  return give(p.priority, find_stream(p.hStream, lock).priority);
}

DRIVER_CALL(cuLaunchHostFunc) {
  require(p.fn);
  submit(p.hStream, HostCall{[p] { p.fn(p.userData); }});
  return CUDA_SUCCESS;
}

DRIVER_CALL(cuStreamAddCallback) {
  require(p.callback);
  submit(p.hStream, HostCall{[p] { p.callback(p.hStream, CUDA_SUCCESS, p.userData); }});
  return CUDA_SUCCESS;
}

DRIVER_CALL(cuEventCreate) {
  const GpuLock lock = lock_gpu();
  const bool timed = (p.Flags & CU_EVENT_DISABLE_TIMING) == 0;
  auto event = std::make_unique<Event>(Event{&current_context(), ++gpu().events_made, timed});
  give(p.phEvent, event.get());
  gpu().events.emplace(*p.phEvent, std::move(event));
  return CUDA_SUCCESS;
}

DRIVER_CALL(cuEventDestroy_v2) {
  const GpuLock lock = lock_gpu();
  require(gpu().events.erase(p.hEvent) == 1, CUDA_ERROR_INVALID_HANDLE);
  return CUDA_SUCCESS;
}

DRIVER_CALL(cuEventRecord) {
  return record(p.hEvent, p.hStream);
}

DRIVER_CALL(cuEventRecordWithFlags) {
  return record(p.hEvent, p.hStream);
}

DRIVER_CALL(cuEventElapsedTime_v2) {
  const GpuLock lock = lock_gpu();
  const Event &start = find_event(p.hStart, lock), &end = find_event(p.hEnd, lock);
  require(start.timed && end.timed && start.time != 0 && end.time != 0, CUDA_ERROR_INVALID_HANDLE);
  if (!finished(std::max(start.time, end.time))) return CUDA_ERROR_NOT_READY;
  return give(p.pMilliseconds, static_cast<double>(end.time - start.time) / 1e6);
}

}  // namespace kernscope::sim
