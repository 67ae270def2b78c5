#include "driver/entry.hpp"
#include "model/graph.hpp"
#include "model/schedule.hpp"
#include "tracing/records.hpp"

namespace kernscope::sim {
namespace {

struct Target {
  Awaited awaited;
  Nanos time;
};

Target context_target(Context& context) {
  const GpuLock lock = lock_gpu();
  refuse_unsafe_call();
  return {{CUPTI_ACTIVITY_SYNCHRONIZATION_TYPE_CONTEXT_SYNCHRONIZE, context.id}, context.drained};
}

Target stream_target(CUstream handle) {
  GpuLock lock = lock_gpu();
  Stream& stream = find_stream(handle, lock);
  if (capturing(stream)) refuse_if_captured(stream.point, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
  refuse_unsafe_call();
  const bool legacy = &stream == &stream.context->legacy;
  return {{CUPTI_ACTIVITY_SYNCHRONIZATION_TYPE_STREAM_SYNCHRONIZE, stream.context->id, stream.id},
          legacy ? ready_time(stream) : stream.drained};
}

Target event_target(CUevent handle) {
  const GpuLock lock = lock_gpu();
  const Event& event = find_event(handle, lock);
  refuse_if_captured(event.point, CUDA_ERROR_CAPTURED_EVENT);
  refuse_unsafe_call();
  return {{CUPTI_ACTIVITY_SYNCHRONIZATION_TYPE_EVENT_SYNCHRONIZE, event.context->id, Awaited::none,
           event.id, event.recording},
          event.time};
}

CUresult wait_for(const Target& target) {
  const Nanos start = now();
  await(target.time);
  record_wait(target.awaited, start, CUDA_SUCCESS);
  return CUDA_SUCCESS;
}

CUresult query(const Target& target) {
  const Nanos start = now();
  wait_until(start + hardware::latency_ns());
  const CUresult result = finished(target.time) ? CUDA_SUCCESS : CUDA_ERROR_NOT_READY;
  record_wait(target.awaited, start, result);
  return result;
}

}  // namespace

DRIVER_CALL(cuCtxSynchronize) {
  return wait_for(context_target(current_context()));
}

DRIVER_CALL(cuCtxSynchronize_v2) {
  return wait_for(context_target(live_context(p.ctx ? p.ctx : this_thread.context)));
}

DRIVER_CALL(cuStreamSynchronize) {
  return wait_for(stream_target(p.hStream));
}

DRIVER_CALL(cuStreamQuery) {
  return query(stream_target(p.hStream));
}

DRIVER_CALL(cuEventSynchronize) {
  return wait_for(event_target(p.hEvent));
}

DRIVER_CALL(cuEventQuery) {
  return query(event_target(p.hEvent));
}

DRIVER_CALL(cuStreamWaitEvent) {
  const Nanos start = now();
  wait_until(start + hardware::latency_ns());
  GpuLock lock = lock_gpu();
  Stream& stream = find_stream(p.hStream, lock);
  const Event& event = find_event(p.hEvent, lock);
  if (event.point.capture) {
    join_capture(stream, event.point);
  } else if (!capturing(stream)) {
    extend(stream, event.time);
    record_wait({CUPTI_ACTIVITY_SYNCHRONIZATION_TYPE_STREAM_WAIT_EVENT, stream.context->id,
                 stream.id, event.id, event.recording},
                start, CUDA_SUCCESS);
  }
  return CUDA_SUCCESS;
}

}  // namespace kernscope::sim
