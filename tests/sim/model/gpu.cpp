#include "model/gpu.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <numeric>

#include "model/failure.hpp"
#include "model/graph.hpp"
#include "model/memory.hpp"
#include "model/schedule.hpp"
#include "tracing/buffers.hpp"
#include "tracing/records.hpp"
#include "tracing/subscriber.hpp"

namespace kernscope::sim {
namespace {

// Stream ids repeat from context to context, and only the first one's default stream is 7.
constexpr std::uint32_t first_legacy_stream_id = 7;
constexpr std::uint32_t first_created_stream_id = 13;

// As in CUDA, the list ends at the first entry that names no device.
std::vector<long> visible_devices() {
  std::vector<long> visible;
  const char* list = std::getenv("CUDA_VISIBLE_DEVICES");
  if (!list) {
    visible.resize(settings().devices);
    std::iota(visible.begin(), visible.end(), 0);
    return visible;
  }
  for (char* end = nullptr;; list = end + 1) {
    const long index = std::strtol(list, &end, 10);
    if (end == list || index < 0 || index >= settings().devices) return visible;
    if (std::count(visible.begin(), visible.end(), index)) return {};
    visible.push_back(index);
    if (*end != ',') return visible;
  }
}

Stream& per_thread_stream(Context& context, GpuLock& lock) {
  // A plain pointer has no destructor, so this still works in exit handlers.
  thread_local auto* by_context = new std::unordered_map<std::uint32_t, Stream*>;
  Stream*& stream = (*by_context)[context.id];
  if (!stream) {
    lock.unlock();
    stream = &create_stream(context, CU_STREAM_DEFAULT, 0);
    lock.lock();
  }
  return *stream;
}

}  // namespace

Gpu& gpu() {
  return immortal<Gpu>();
}

void discover_devices() {
  for (const long physical : visible_devices()) {
    Device& device = gpu().devices.emplace_back();
    device.ordinal = static_cast<int>(gpu().devices.size() - 1);
    std::memcpy(device.uuid.bytes, hardware::name, sizeof hardware::name);
    device.uuid.bytes[sizeof device.uuid.bytes - 1] = static_cast<char>(physical);
    device.primary = &gpu().contexts.emplace_back();
    device.primary->device = &device;
  }
}

Device& find_device(int ordinal) {
  require(ordinal >= 0 && ordinal < std::ssize(gpu().devices), CUDA_ERROR_INVALID_DEVICE);
  return gpu().devices[ordinal];
}

Context& live_context(CUcontext handle) {
  require(handle, CUDA_ERROR_INVALID_CONTEXT);
  require(handle->id != 0, CUDA_ERROR_CONTEXT_IS_DESTROYED);
  return *handle;
}

Context& current_context() {
  return live_context(this_thread.context);
}

void start_context(Context& context) {
  spend(hardware::context_start_ns);
  {
    const GpuLock lock = lock_gpu();
    const std::uint32_t id = ++gpu().contexts_started;
    context.legacy = {&context, first_legacy_stream_id + (id > 1)};
    context.next_stream_id = first_created_stream_id;
    context.id = id;
  }
  record_context(context);
  announce_resource(CUPTI_CBID_RESOURCE_CONTEXT_CREATED, &context);
}

void destroy_context(Context& context) {
  if (context.id == 0) return;
  announce_resource(CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING, &context);
  drain(context);
  lose_records_of(context.id);
  free_allocations_of(context.id);
  const GpuLock lock = lock_gpu();
  const auto belongs = [&](const auto& entry) { return entry.second->context == &context; };
  std::erase_if(gpu().captures, [&](const auto& one) { return one->origin->context == &context; });
  std::erase_if(gpu().streams, belongs);
  std::erase_if(gpu().events, belongs);
  context.id = 0;
}

Stream& create_stream(Context& context, unsigned flags, int priority) {
  GpuLock lock = lock_gpu();
  auto owner =
      std::make_unique<Stream>(Stream{&context, context.next_stream_id++, flags, priority});
  Stream& stream = *owner;
  gpu().streams.emplace(&stream, std::move(owner));
  lock.unlock();
  record_stream(stream);
  announce_resource(CUPTI_CBID_RESOURCE_STREAM_CREATED, &context, &stream);
  return stream;
}

Stream& find_stream(CUstream handle, GpuLock& lock, CUcontext context, bool per_thread) {
  if (handle == CU_STREAM_PER_THREAD || (!handle && per_thread)) {
    return per_thread_stream(live_context(context), lock);
  }
  if (handle == CU_STREAM_LEGACY || !handle) return live_context(context).legacy;
  require(gpu().streams.contains(handle), CUDA_ERROR_INVALID_HANDLE);
  return *handle;
}

Stream& find_stream(CUstream handle, GpuLock& lock) {
  return find_stream(handle, lock, this_thread.context, this_thread.per_thread_stream);
}

Event& find_event(CUevent handle, const GpuLock&) {
  require(gpu().events.contains(handle), CUDA_ERROR_INVALID_HANDLE);
  return *handle;
}

}  // namespace kernscope::sim
