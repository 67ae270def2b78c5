#include "tracing/subscriber.hpp"

#include "model/settings.hpp"
#include "tracing/buffers.hpp"

namespace kernscope::sim {
namespace {

void fail_fatally() {
  CUpti_StateData data{};
  data.notification = {CUPTI_ERROR_UNKNOWN, "simulated fatal error"};
  call_back(CUPTI_CB_DOMAIN_STATE, CUPTI_CBID_STATE_FATAL_ERROR, &data);
  subscriber.detached = true;
  subscriber.callback = nullptr;
  abandon_buffers();
}

}  // namespace

constinit Subscriber subscriber;

void call_back(CUpti_CallbackDomain domain, CUpti_CallbackId id, const void* data) {
  if (!subscriber.callbacks[domain][id]) return;
  const CUpti_CallbackFunc callback = subscriber.callback;
  if (!callback) return;
  const bool api = domain == CUPTI_CB_DOMAIN_RUNTIME_API || domain == CUPTI_CB_DOMAIN_DRIVER_API;
  const CallbackScope scope(api ? InCallback::api : InCallback::other);
  callback(subscriber.user_data, domain, id, data);
}

void announce_resource(CUpti_CallbackIdResource id, CUcontext context, CUstream stream) {
  const CUpti_ResourceData data{context, {stream}, nullptr};
  call_back(CUPTI_CB_DOMAIN_RESOURCE, id, &data);
}

void count_launch() {
  const Settings& asked = settings();
  if (asked.fatal_after == 0 && asked.takeover_after == 0) return;
  static std::atomic<std::int64_t> launches = 0;
  const std::int64_t count = ++launches;
  if (count == asked.takeover_after) abandon_buffers();
  if (count == asked.fatal_after) fail_fatally();
}

}  // namespace kernscope::sim
