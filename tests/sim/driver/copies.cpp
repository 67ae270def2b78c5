#include <algorithm>

#include "driver/entry.hpp"
#include "model/schedule.hpp"

namespace kernscope::sim {
namespace {

void* on_device(CUdeviceptr address) {
  require(address == 0 || bytes_from(pointer(address)) > 0);
  return pointer(address);
}

Place locate_rows(const void* address, Rows rows, std::size_t pitch) {
  require(address && (rows.height == 1 || pitch >= rows.width));
  Place place = locate(address, rows.span(pitch));
  // Each device has its own instance of a `__device__` variable.
  if (!place.on_host() && place.context == 0) place.device = current_context().device->ordinal;
  return place;
}

CUresult copy(Copy work, CUstream stream) {
  if (work.rows.bytes() == 0) return CUDA_SUCCESS;
  work.target = locate_rows(work.to, work.rows, work.to_pitch);
  work.source = locate_rows(work.from, work.rows, work.from_pitch);
  submit(stream, work);
  return CUDA_SUCCESS;
}

CUresult fill(Fill work, CUstream stream) {
  if (work.rows.bytes() == 0) return CUDA_SUCCESS;
  work.target = locate_rows(work.to, work.rows, work.pitch);
  require(work.target.kind != MemoryKind::pageable &&
          device_pointer(work.to) % work.value_bytes == 0);
  submit(stream, work);
  return CUDA_SUCCESS;
}

template <typename Params>
Copy between_devices(const Params& p, bool async) {
  return {on_device(p.dstDevice), on_device(p.srcDevice), {p.ByteCount}, async};
}

Copy rectangle(const CUDA_MEMCPY2D* shape, bool async) {
  require(shape);
  const CUDA_MEMCPY2D& p = *shape;
  const CUdeviceptr to =
      p.dstMemoryType == CU_MEMORYTYPE_HOST ? device_pointer(p.dstHost) : p.dstDevice;
  const CUdeviceptr from =
      p.srcMemoryType == CU_MEMORYTYPE_HOST ? device_pointer(p.srcHost) : p.srcDevice;
  return {pointer(to + p.dstY * p.dstPitch + p.dstXInBytes),
          pointer(from + p.srcY * p.srcPitch + p.srcXInBytes),
          {p.WidthInBytes, p.Height},
          async,
          p.dstPitch,
          p.srcPitch};
}

// Holds back the default streams of the peers and the caller until all three contexts are idle.
void order_peers(CUcontext source, CUcontext target) {
  const GpuLock lock = lock_gpu();
  const auto contexts = {&live_context(source), &live_context(target), &current_context()};
  Nanos idle = 0;
  for (const Context* context : contexts) idle = std::max(idle, context->drained);
  for (Context* context : contexts) extend(context->legacy, idle);
}

}  // namespace

DRIVER_CALL(cuMemcpy) {
  return copy({pointer(p.dst), pointer(p.src), {p.ByteCount}, false}, nullptr);
}

DRIVER_CALL(cuMemcpyHtoD_v2) {
  return copy({on_device(p.dstDevice), p.srcHost, {p.ByteCount}, false}, nullptr);
}

DRIVER_CALL(cuMemcpyDtoH_v2) {
  return copy({p.dstHost, on_device(p.srcDevice), {p.ByteCount}, false}, nullptr);
}

DRIVER_CALL(cuMemcpyDtoD_v2) {
  return copy(between_devices(p, false), nullptr);
}

DRIVER_CALL(cuMemcpy2D_v2) {
  return copy(rectangle(p.pCopy, false), nullptr);
}

DRIVER_CALL(cuMemcpyAsync) {
  return copy({pointer(p.dst), pointer(p.src), {p.ByteCount}, true}, p.hStream);
}

DRIVER_CALL(cuMemcpyHtoDAsync_v2) {
  return copy({on_device(p.dstDevice), p.srcHost, {p.ByteCount}, true}, p.hStream);
}

DRIVER_CALL(cuMemcpyDtoHAsync_v2) {
  return copy({p.dstHost, on_device(p.srcDevice), {p.ByteCount}, true}, p.hStream);
}

DRIVER_CALL(cuMemcpyDtoDAsync_v2) {
  return copy(between_devices(p, true), p.hStream);
}

DRIVER_CALL(cuMemcpy2DAsync_v2) {
  return copy(rectangle(p.pCopy, true), p.hStream);
}

DRIVER_CALL(cuMemcpy2DUnaligned_v2) {
  return copy(rectangle(p.pCopy, false), nullptr);
}

DRIVER_CALL(cuMemcpyPeerAsync) {
  return copy(between_devices(p, true), p.hStream);
}

DRIVER_CALL(cuMemcpyPeer) {
  order_peers(p.srcContext, p.dstContext);
  copy(between_devices(p, false), CU_STREAM_LEGACY);
  order_peers(p.srcContext, p.dstContext);
  return CUDA_SUCCESS;
}

DRIVER_CALL(cuMemsetD8_v2) {
  return fill({pointer(p.dstDevice), p.uc, 1, {p.N}, false}, nullptr);
}

DRIVER_CALL(cuMemsetD32_v2) {
  return fill({pointer(p.dstDevice), p.ui, 4, {4 * p.N}, false}, nullptr);
}

DRIVER_CALL(cuMemsetD2D8_v2) {
  return fill({pointer(p.dstDevice), p.uc, 1, {p.Width, p.Height}, false, p.dstPitch}, nullptr);
}

DRIVER_CALL(cuMemsetD8Async) {
  return fill({pointer(p.dstDevice), p.uc, 1, {p.N}, true}, p.hStream);
}

DRIVER_CALL(cuMemsetD32Async) {
  return fill({pointer(p.dstDevice), p.ui, 4, {4 * p.N}, true}, p.hStream);
}

DRIVER_CALL(cuMemsetD2D8Async) {
  return fill({pointer(p.dstDevice), p.uc, 1, {p.Width, p.Height}, true, p.dstPitch}, p.hStream);
}

}  // namespace kernscope::sim
