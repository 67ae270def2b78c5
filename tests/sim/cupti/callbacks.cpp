// CUPTI's callback interface and its general queries.
#include "cupti/names.hpp"
#include "cupti/status.hpp"
#include "model/failure.hpp"
#include "tracing/records.hpp"

namespace kernscope::sim {
namespace {

const auto the_handle = reinterpret_cast<CUpti_SubscriberHandle>(&subscriber);

bool subscribed(CUpti_SubscriberHandle handle) {
  return handle == the_handle && subscriber.callback;
}

bool known(CUpti_CallbackDomain domain) {
  const bool has_state = settings().cupti > CuptiVersion::v12_1;
  return domain > CUPTI_CB_DOMAIN_INVALID &&
         domain < (has_state ? CUPTI_CB_DOMAIN_SIZE : CUPTI_CB_DOMAIN_STATE);
}

bool known(CUpti_CallbackDomain domain, CUpti_CallbackId id) {
  if (domain == CUPTI_CB_DOMAIN_RUNTIME_API || domain == CUPTI_CB_DOMAIN_DRIVER_API) {
    return callback_name(domain, id);
  }
  return known(domain) && id > 0 && id < CUPTI_CBID_RESOURCE_SIZE;
}

template <typename Value>
CUptiResult answer(Value* target, Value value) {
  if (!target) return CUPTI_ERROR_INVALID_PARAMETER;
  *target = value;
  return CUPTI_SUCCESS;
}

#define RESULT_NAME(code) \
  case code: return #code

const char* result_name(CUptiResult result) {
  switch (result) {
    RESULT_NAME(CUPTI_SUCCESS);
    RESULT_NAME(CUPTI_ERROR_INVALID_PARAMETER);
    RESULT_NAME(CUPTI_ERROR_INVALID_DEVICE);
    RESULT_NAME(CUPTI_ERROR_INVALID_CONTEXT);
    RESULT_NAME(CUPTI_ERROR_INVALID_OPERATION);
    RESULT_NAME(CUPTI_ERROR_MAX_LIMIT_REACHED);
    RESULT_NAME(CUPTI_ERROR_NOT_COMPATIBLE);
    RESULT_NAME(CUPTI_ERROR_NOT_INITIALIZED);
    RESULT_NAME(CUPTI_ERROR_INVALID_STREAM);
    RESULT_NAME(CUPTI_ERROR_INVALID_KIND);
    RESULT_NAME(CUPTI_ERROR_NOT_SUPPORTED);
    RESULT_NAME(CUPTI_ERROR_INSUFFICIENT_PRIVILEGES);
    RESULT_NAME(CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED);
    RESULT_NAME(CUPTI_ERROR_CONFIDENTIAL_COMPUTING_NOT_SUPPORTED);
    RESULT_NAME(CUPTI_ERROR_UNKNOWN);
    default: return nullptr;
  }
}

}  // namespace

const char* callback_name(CUpti_CallbackDomain domain, CUpti_CallbackId id) {
  const bool future = settings().cupti == CuptiVersion::future;
  if (domain == CUPTI_CB_DOMAIN_RUNTIME_API) {
    if (future && id == CUPTI_RUNTIME_TRACE_CBID_SIZE) return "cudaLaunchFuture_v14000";
    return runtime_callback_name(id);
  }
  if (future && id == CUPTI_DRIVER_TRACE_CBID_SIZE) return "cuLaunchFuture";
  return domain == CUPTI_CB_DOMAIN_DRIVER_API ? driver_callback_name(id) : nullptr;
}

extern "C" {

/// All that tells a client that its GPU is simulated.
int kernscopeSimulatedGpu = 1;

CUptiResult cuptiGetVersion(std::uint32_t* version) {
  constexpr std::uint32_t numbers[] = {18, 26, 130001, 140000};
  return answer(version, numbers[static_cast<int>(settings().cupti)]);
}

CUptiResult cuptiGetTimestamp(std::uint64_t* timestamp) {
  return answer(timestamp, host_timestamp(now()));
}

CUptiResult cuptiGetResultString(CUptiResult result, const char** text) {
  const char* name = result_name(result);
  return name ? answer(text, name) : CUPTI_ERROR_INVALID_PARAMETER;
}

CUptiResult cuptiGetCallbackName(CUpti_CallbackDomain domain, std::uint32_t id, const char** name) {
  const char* found = callback_name(domain, id);
  return found ? answer(name, found) : CUPTI_ERROR_INVALID_PARAMETER;
}

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle* handle, CUpti_CallbackFunc callback,
                           void* user_data) {
  if (subscriber.callback) return CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
  return apply_if(handle && callback, [&] {
    subscriber.user_data = user_data;
    subscriber.callback = callback;
    *handle = the_handle;
  });
}

CUptiResult cuptiUnsubscribe(CUpti_SubscriberHandle handle) {
  return apply_if(subscribed(handle), [] {
    for (Switches& domain : subscriber.callbacks) domain.set_all(false);
    subscriber.callback = nullptr;
  });
}

CUptiResult cuptiEnableCallback(std::uint32_t on, CUpti_SubscriberHandle handle,
                                CUpti_CallbackDomain domain, CUpti_CallbackId id) {
  return apply_if(subscribed(handle) && known(domain, id),
                  [&] { subscriber.callbacks[domain].set(id, on); });
}

CUptiResult cuptiEnableDomain(std::uint32_t on, CUpti_SubscriberHandle handle,
                              CUpti_CallbackDomain domain) {
  return apply_if(subscribed(handle) && known(domain),
                  [&] { subscriber.callbacks[domain].set_all(on); });
}

CUptiResult cuptiGetContextId(CUcontext context, std::uint32_t* id) {
  if (!context || context->id == 0) return CUPTI_ERROR_INVALID_CONTEXT;
  return answer(id, context->id.load());
}

CUptiResult cuptiGetStreamIdEx(CUcontext context, CUstream handle, std::uint8_t per_thread,
                               std::uint32_t* id) {
  try {
    GpuLock lock = lock_gpu();
    const Stream& stream = find_stream(handle, lock, context, per_thread);
    if (context && stream.context != context) return CUPTI_ERROR_INVALID_STREAM;
    return answer(id, stream.id);
  } catch (const Failure& failure) {
    return failure.code == CUDA_ERROR_INVALID_HANDLE ? CUPTI_ERROR_INVALID_STREAM
                                                     : CUPTI_ERROR_INVALID_PARAMETER;
  }
}

}  // extern "C"

}  // namespace kernscope::sim
