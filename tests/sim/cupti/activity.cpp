// CUPTI's activity interface.
#include <algorithm>

#include "cupti/status.hpp"
#include "driver/start.hpp"
#include "tracing/buffers.hpp"
#include "tracing/layout.hpp"
#include "tracing/records.hpp"

namespace kernscope::sim {
namespace {

template <CUpti_CallbackDomain domain>
CUptiResult enable_call(CUpti_CallbackId id, std::uint8_t on) {
  return apply_if(callback_name(domain, id), [&] { subscriber.api_records[domain].set(id, on); });
}

using EnableCall = CUptiResult (*)(CUpti_CallbackId, std::uint8_t);

EnableCall unless_12_1(EnableCall function) {
  return settings().cupti == CuptiVersion::v12_1 ? nullptr : function;
}

}  // namespace

extern "C" {

// dlsym gives what the resolver of an indirect function returns, so 12.1 really lacks these two.

EnableCall resolve_enable_runtime_api() {
  return unless_12_1(enable_call<CUPTI_CB_DOMAIN_RUNTIME_API>);
}

EnableCall resolve_enable_driver_api() {
  return unless_12_1(enable_call<CUPTI_CB_DOMAIN_DRIVER_API>);
}

CUptiResult cuptiActivityEnableRuntimeApi(CUpti_CallbackId, std::uint8_t)
    __attribute__((ifunc("resolve_enable_runtime_api")));

CUptiResult cuptiActivityEnableDriverApi(CUpti_CallbackId, std::uint8_t)
    __attribute__((ifunc("resolve_enable_driver_api")));

CUptiResult cuptiActivityEnable(CUpti_ActivityKind kind) {
  if (record_size(kind) == 0) return CUPTI_ERROR_NOT_COMPATIBLE;
  const bool needs_driver = kind == CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER;
  if (needs_driver && driver_status() != CUDA_SUCCESS) return CUPTI_ERROR_NOT_INITIALIZED;
  return apply_if(true, [&] {
    subscriber.kinds.set(kind, true);
    // A whole kind overrides the choice of single calls.
    if (kind == CUPTI_ACTIVITY_KIND_RUNTIME) {
      subscriber.api_records[CUPTI_CB_DOMAIN_RUNTIME_API].set_all(true);
    } else if (kind == CUPTI_ACTIVITY_KIND_DRIVER) {
      subscriber.api_records[CUPTI_CB_DOMAIN_DRIVER_API].set_all(true);
    }
  });
}

CUptiResult cuptiActivityEnableAndDump(CUpti_ActivityKind kind) {
  const CUptiResult result = cuptiActivityEnable(kind);
  if (result != CUPTI_SUCCESS) return result;
  const GpuLock lock = lock_gpu();
  if (kind == CUPTI_ACTIVITY_KIND_DEVICE) {
    for (const Device& device : gpu().devices) record_device(device);
  } else if (kind == CUPTI_ACTIVITY_KIND_STREAM) {
    for (const auto& [handle, stream] : gpu().streams) record_stream(*stream);
  }
  for (const Context& context : gpu().contexts) {
    if (context.id != 0 && kind == CUPTI_ACTIVITY_KIND_CONTEXT) record_context(context);
  }
  return result;
}

CUptiResult cuptiSetThreadIdType(CUpti_ActivityThreadIdType type) {
  subscriber.system_thread_ids = type == CUPTI_ACTIVITY_THREAD_ID_TYPE_SYSTEM;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivitySetAttribute(CUpti_ActivityAttribute attribute, std::size_t* size,
                                      void* value) {
  const auto newest = settings().cupti == CuptiVersion::v12_1
                          ? CUPTI_ACTIVITY_ATTR_MEM_ALLOCATION_TYPE_HOST_PINNED
                          : CUPTI_ACTIVITY_ATTR_DEVICE_BUFFER_SIZE_DEVICE_GRAPHS;
  return apply_if(attribute <= newest && size && *size > 0 && value, [&] {
    const bool on = *static_cast<const std::uint8_t*>(value) != 0;
    if (attribute == CUPTI_ACTIVITY_ATTR_PER_THREAD_ACTIVITY_BUFFER) set_per_thread_buffers(on);
    if (attribute == CUPTI_ACTIVITY_ATTR_ZEROED_OUT_ACTIVITY_BUFFER) set_zeroed_buffers(on);
  });
}

CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc request,
                                           CUpti_BuffersCallbackCompleteFunc completed) {
  if (!request || !completed) return CUPTI_ERROR_INVALID_PARAMETER;
  set_buffer_callbacks(request, completed);
  return CUPTI_SUCCESS;
}

// The client's clock is never read: all that this brings is the loss of kernel times.
CUptiResult cuptiActivityRegisterTimestampCallback(CUpti_TimestampCallbackFunc timestamp) {
  return apply_if(timestamp, [] { subscriber.own_timestamps = true; });
}

CUptiResult cuptiActivityConfigureUnifiedMemoryCounter(
    CUpti_ActivityUnifiedMemoryCounterConfig* config, std::uint32_t count) {
  if (driver_status() != CUDA_SUCCESS) return CUPTI_ERROR_NOT_INITIALIZED;
  const auto known = [](const auto& counter) {
    return counter.kind < CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_COUNT;
  };
  return apply_if(config && std::all_of(config, config + count, known), [&] {
    for (const auto& one : std::span(config, count)) configure_counter(one.kind, one.enable);
  });
}

CUptiResult cuptiActivityFlushAll(std::uint32_t flags) {
  return apply_if(true, [&] { flush_buffers(flags & CUPTI_ACTIVITY_FLAG_FLUSH_FORCED); });
}

CUptiResult cuptiActivityGetNumDroppedRecords(CUcontext, std::uint32_t, std::size_t* dropped) {
  return apply_if(dropped, [&] { *dropped = take_dropped_count(); });
}

CUptiResult cuptiActivityGetNextRecord(std::uint8_t* buffer, std::size_t valid_bytes,
                                       CUpti_Activity** record) {
  if (!buffer || !record) return CUPTI_ERROR_INVALID_PARAMETER;
  std::uint8_t* next = buffer;
  if (*record) next = reinterpret_cast<std::uint8_t*>(*record) + record_size((*record)->kind);
  if (next >= buffer + valid_bytes) return CUPTI_ERROR_MAX_LIMIT_REACHED;
  if (record_size(reinterpret_cast<CUpti_Activity*>(next)->kind) == 0) {
    return settings().cupti == CuptiVersion::v12_1 ? CUPTI_ERROR_UNKNOWN : CUPTI_ERROR_INVALID_KIND;
  }
  *record = reinterpret_cast<CUpti_Activity*>(next);
  return CUPTI_SUCCESS;
}

}  // extern "C"

}  // namespace kernscope::sim
