#include "tracing/api_call.hpp"

#include "model/failure.hpp"
#include "model/gpu.hpp"
#include "tracing/records.hpp"
#include "tracing/subscriber.hpp"

namespace kernscope::sim {
namespace {

std::uint32_t next_correlation() {
  static std::atomic<std::uint32_t> calls = 0;
  const Settings& asked = settings();
  if (asked.ids_need_api_records && !subscriber.kinds[CUPTI_ACTIVITY_KIND_RUNTIME] &&
      !subscriber.kinds[CUPTI_ACTIVITY_KIND_DRIVER]) {
    return 0;
  }
  return static_cast<std::uint32_t>(asked.first_correlation) + calls++;
}

CUresult run_handler(const ApiCall& call) {
  try {
    return call.handler(call.params);
  } catch (const Failure& failure) {
    return failure.code;
  }
}

CUresult run_recorded(const ApiCall& call, CUpti_ActivityKind kind, CUpti_CallbackId id) {
  const Nanos start = now();
  const CUresult result = run_handler(call);
  record_call(kind, id, start, result);
  return result;
}

CUresult run_recorded_if_asked(const ApiCall& call, bool outermost) {
  const ApiFunction& function = call.function;
  if (!subscriber.api_records[function.domain][function.id]) return run_handler(call);
  if (!outermost && !settings().nested_records) return run_handler(call);
  const bool runtime = function.domain == CUPTI_CB_DOMAIN_RUNTIME_API;
  return run_recorded(call, runtime ? CUPTI_ACTIVITY_KIND_RUNTIME : CUPTI_ACTIVITY_KIND_DRIVER,
                      function.id);
}

CUresult run_between_callbacks(const ApiCall& call, bool outermost) {
  CUresult result = CUDA_SUCCESS;
  std::uint64_t correlation_data = 0;
  CUpti_CallbackData data{.functionName = call.function.name,
                          .functionParams = call.params,
                          .functionReturnValue = &result,
                          .symbolName = call.kernel_name,
                          .correlationData = &correlation_data,
                          .correlationId = this_thread.correlation};
  const auto announce = [&](CUpti_ApiCallbackSite site) {
    data.callbackSite = site;
    data.contextUid = this_thread.context ? this_thread.context->id.load() : 0;
    data.context = data.contextUid != 0 ? this_thread.context : nullptr;
    call_back(call.function.domain, call.function.id, &data);
  };
  announce(CUPTI_API_ENTER);
  result = run_recorded_if_asked(call, outermost);
  announce(CUPTI_API_EXIT);
  return result;
}

CUresult run_observed(const ApiCall& call, bool outermost) {
  if (this_thread.in_callback != InCallback::none) return run_handler(call);
  if (call.kernel_name && settings().internal_launches) {
    constexpr auto kind = CUPTI_ACTIVITY_KIND_INTERNAL_LAUNCH_API;
    if (!outermost || !subscriber.kinds[kind]) return run_handler(call);
    return run_recorded(call, kind, CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel);
  }
  return subscriber.callbacks[call.function.domain][call.function.id]
             ? run_between_callbacks(call, outermost)
             : run_recorded_if_asked(call, outermost);
}

}  // namespace

CUresult run_traced(const ApiCall& call) {
  ThreadState& thread = this_thread;
  const bool outermost = thread.call_depth++ == 0;
  if (outermost) {
    thread.correlation = next_correlation();
    thread.per_thread_stream = call.function.per_thread_stream;
  }
  const CUresult result = run_observed(call, outermost);
  --thread.call_depth;
  if (outermost) {
    thread.per_thread_stream = false;
    if (call.kernel_name) count_launch();
  }
  return result;
}

}  // namespace kernscope::sim
