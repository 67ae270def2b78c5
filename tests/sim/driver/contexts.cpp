#include <utility>

#include "driver/entry.hpp"
#include "model/gpu.hpp"

namespace kernscope::sim {
namespace {

// Threads that race to use a device all wait for its one primary context.
std::mutex primary_mutex;

// What lies under the current context. It has no destructor, since exit handlers use it too.
thread_local auto& context_stack = *new std::vector<CUcontext>;

void push(CUcontext context) {
  context_stack.push_back(std::exchange(this_thread.context, context));
}

CUcontext pop() {
  CUcontext below = nullptr;
  if (!context_stack.empty()) {
    below = context_stack.back();
    context_stack.pop_back();
  }
  return std::exchange(this_thread.context, below);
}

}  // namespace

DRIVER_CALL(cuDevicePrimaryCtxRetain) {
  Device& device = find_device(p.dev);
  give(p.pctx, device.primary);
  const std::lock_guard lock(primary_mutex);
  if (device.primary->id == 0) start_context(*device.primary);
  ++device.primary_holds;
  return CUDA_SUCCESS;
}

DRIVER_CALL(cuDevicePrimaryCtxRelease_v2) {
  Device& device = find_device(p.dev);
  const std::lock_guard lock(primary_mutex);
  require(device.primary_holds > 0, CUDA_ERROR_INVALID_CONTEXT);
  if (--device.primary_holds == 0) destroy_context(*device.primary);
  return CUDA_SUCCESS;
}

DRIVER_CALL(cuDevicePrimaryCtxReset_v2) {
  const std::lock_guard lock(primary_mutex);
  destroy_context(*find_device(p.dev).primary);
  return CUDA_SUCCESS;
}

DRIVER_CALL(cuDevicePrimaryCtxGetState) {
  give(p.flags, 0);
  return give(p.active, find_device(p.dev).primary->id != 0);
}

DRIVER_CALL(cuCtxCreate_v4) {
  Device& device = find_device(p.dev);
  GpuLock lock = lock_gpu();
  Context& context = gpu().contexts.emplace_back();
  context.device = &device;
  lock.unlock();
  give(p.pctx, &context);
  start_context(context);
  push(&context);
  return CUDA_SUCCESS;
}

DRIVER_CALL(cuCtxDestroy_v2) {
  destroy_context(live_context(p.ctx));
  if (this_thread.context == p.ctx) pop();
  return CUDA_SUCCESS;
}

DRIVER_CALL(cuCtxSetCurrent) {
  this_thread.context = p.ctx;
  return CUDA_SUCCESS;
}

DRIVER_CALL(cuCtxGetCurrent) {
  return give(p.pctx, this_thread.context);
}

DRIVER_CALL(cuCtxPushCurrent_v2) {
  push(&live_context(p.ctx));
  return CUDA_SUCCESS;
}

DRIVER_CALL(cuCtxPopCurrent_v2) {
  require(this_thread.context, CUDA_ERROR_INVALID_CONTEXT);
  CUcontext popped = pop();
  if (p.pctx) *p.pctx = popped;
  return CUDA_SUCCESS;
}

DRIVER_CALL(cuCtxGetDevice) {
  return give(p.device, current_context().device->ordinal);
}

DRIVER_CALL(cuCtxGetDevice_v2) {
  return give(p.device, live_context(p.ctx ? p.ctx : this_thread.context).device->ordinal);
}

DRIVER_CALL(cuCtxGetId) {
  return give(p.ctxId, live_context(p.ctx ? p.ctx : this_thread.context).id.load());
}

// Peers can always reach each other.
DRIVER_CALL(cuCtxEnablePeerAccess) {
  require(live_context(p.peerContext).device != current_context().device,
          CUDA_ERROR_INVALID_DEVICE);
  return CUDA_SUCCESS;
}

}  // namespace kernscope::sim
