// The least that a CUPTI client can be, with a switch for each thing that it may ask for. It shares
// no recording code with libtrace, so it shows what CUPTI does and costs by itself.
#include <dlfcn.h>
#include <execinfo.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <cstdlib>
#include <mutex>
#include <string>
#include <thread>

#include "probe/buffers.hpp"
#include "probe/cupti.hpp"
#include "probe/records.hpp"
#include "probe/settings.hpp"
#include "spool/call_class.hpp"

namespace probe {
namespace {

CUpti_SubscriberHandle subscriber = nullptr;
pid_t owner = 0;
std::mutex flushing;
bool finished = false;  // Guarded by `flushing`.

void enable_managed_memory() {
  constexpr auto scope = CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_SCOPE_PROCESS_SINGLE_DEVICE;
  CUpti_ActivityUnifiedMemoryCounterConfig counters[] = {
      {scope, CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_HTOD, 0, 1},
      {scope, CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_DTOH, 0, 1}};
  CUPTI_LOGGED(cuptiActivityConfigureUnifiedMemoryCounter, counters, 2);
  CUPTI_LOGGED(cuptiActivityEnable, CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER);
}

void on_callback(void*, CUpti_CallbackDomain domain, CUpti_CallbackId id, const void* data) {
  if (domain == CUPTI_CB_DOMAIN_RESOURCE) return enable_managed_memory();
  if (domain == CUPTI_CB_DOMAIN_STATE) {
    const auto& notice = static_cast<const CUpti_StateData*>(data)->notification;
    PROBE_LOG("state %u result %d %s", id, static_cast<int>(notice.result),
              notice.message != nullptr ? notice.message : "");
    return;
  }
  const auto& call = *static_cast<const CUpti_CallbackData*>(data);
  tally_call(call.correlationId);
  if (!settings.verbose) return;
  PROBE_LOG("%s %u %lld cbid %u %s", call.callbackSite == CUPTI_API_ENTER ? "enter" : "leave",
            call.correlationId, since_start(now()), id, call.functionName);
}

template <class Value>
void set_attribute(CUpti_ActivityAttribute attribute, int setting) {
  if (setting < 0) return;
  auto value = static_cast<Value>(setting);
  std::size_t size = sizeof value;
  CUPTI_LOGGED(cuptiActivitySetAttribute, attribute, &size, &value);
}

void enable_kinds(bool wanted, std::initializer_list<CUpti_ActivityKind> kinds) {
  if (!wanted) return;
  for (const CUpti_ActivityKind kind : kinds) {
    const std::string call = "cuptiActivityEnable(" + std::to_string(kind) + ")";
    log_result(call.c_str(), CUPTI_QUIETLY(cuptiActivityEnable, kind));
  }
}

/// Turns on the calls that kernscope's lean modes trace.
void enable_selected(CUpti_CallbackDomain domain, bool callbacks) {
  using kernscope::spool::CallClass;
  for (CUpti_CallbackId id = 1; id < 2048; ++id) {
    const char* name = call_name(domain, id);
    if (name == nullptr || kernscope::spool::classify_call(name) == CallClass::other) continue;
    CUptiResult result = CUPTI_SUCCESS;
    if (callbacks) {
      result = CUPTI_QUIETLY(cuptiEnableCallback, 1, subscriber, domain, id);
    } else if (settings.selected_records && domain == CUPTI_CB_DOMAIN_RUNTIME_API) {
      result = CUPTI_QUIETLY(cuptiActivityEnableRuntimeApi, id, 1);
    } else if (settings.selected_records) {
      result = CUPTI_QUIETLY(cuptiActivityEnableDriverApi, id, 1);
    }
    if (result != CUPTI_SUCCESS) PROBE_LOG("refused %d for %s", static_cast<int>(result), name);
  }
}

void enable_tracing() {
  enable_kinds(settings.kernels, {CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL});
  enable_kinds(settings.copies, {CUPTI_ACTIVITY_KIND_MEMCPY, CUPTI_ACTIVITY_KIND_MEMSET,
                                 CUPTI_ACTIVITY_KIND_MEMCPY2});
  enable_kinds(settings.context, {CUPTI_ACTIVITY_KIND_DEVICE, CUPTI_ACTIVITY_KIND_CONTEXT,
                                  CUPTI_ACTIVITY_KIND_STREAM, CUPTI_ACTIVITY_KIND_OVERHEAD});
  enable_kinds(settings.waits,
               {CUPTI_ACTIVITY_KIND_SYNCHRONIZATION, CUPTI_ACTIVITY_KIND_CUDA_EVENT});
  enable_kinds(settings.whole_graphs, {CUPTI_ACTIVITY_KIND_GRAPH_TRACE});
  enable_kinds(settings.all_records, {CUPTI_ACTIVITY_KIND_RUNTIME, CUPTI_ACTIVITY_KIND_DRIVER,
                                      CUPTI_ACTIVITY_KIND_INTERNAL_LAUNCH_API});
  enable_selected(CUPTI_CB_DOMAIN_RUNTIME_API, settings.runtime_callbacks);
  enable_selected(CUPTI_CB_DOMAIN_DRIVER_API, settings.driver_callbacks);
  if (settings.all_callbacks) {
    CUPTI_LOGGED(cuptiEnableDomain, 1, subscriber, CUPTI_CB_DOMAIN_RUNTIME_API);
    CUPTI_LOGGED(cuptiEnableDomain, 1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API);
  }
  if (settings.managed) {
    CUPTI_LOGGED(cuptiEnableCallback, 1, subscriber, CUPTI_CB_DOMAIN_RESOURCE,
                 CUPTI_CBID_RESOURCE_CU_INIT_FINISHED);
  }
  CUPTI_QUIETLY(cuptiEnableDomain, 1, subscriber, CUPTI_CB_DOMAIN_STATE);  // From CUPTI 12.2.
}

void flush_periodically() {
  for (;;) {
    usleep(settings.flush_ms * 1000);
    const std::lock_guard lock(flushing);
    if (finished) return;
    const unsigned long long start = now();
    CUPTI_LOGGED(cuptiActivityFlushAll, settings.forced);
    PROBE_LOG("flush took %llu ns", now() - start);
  }
}

void wait_for_device() {
  void* driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
  const auto wait = reinterpret_cast<int (*)()>(dlsym(driver, "cuCtxSynchronize"));
  PROBE_LOG("wait at exit gave %d", wait != nullptr ? wait() : -1);
}

void finish() {
  if (getpid() != owner) return;  // A flush would hang in a forked child.
  const std::lock_guard lock(flushing);
  finished = true;
  if (settings.wait_at_exit) wait_for_device();
  CUPTI_LOGGED(cuptiActivityFlushAll, CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
  log_totals();
}

void log_caller() {
  PROBE_LOG("injected into process %d on thread %ld, from:", owner, syscall(SYS_gettid));
  void* frames[32];
  backtrace_symbols_fd(frames, backtrace(frames, 32), 2);
}

bool start() {
  owner = getpid();
  if (!read_settings(std::getenv("KERNSCOPE_PROBE"))) return false;
  if (settings.verbose) log_caller();
  if (!load_cupti() || !CUPTI_LOGGED(cuptiSubscribe, &subscriber, on_callback, nullptr)) {
    return false;
  }
  CUPTI_LOGGED(cuptiSetThreadIdType, CUPTI_ACTIVITY_THREAD_ID_TYPE_SYSTEM);
  set_attribute<std::uint8_t>(CUPTI_ACTIVITY_ATTR_PER_THREAD_ACTIVITY_BUFFER, settings.per_thread);
  set_attribute<std::uint8_t>(CUPTI_ACTIVITY_ATTR_ZEROED_OUT_ACTIVITY_BUFFER, settings.zeroed);
  set_attribute<std::size_t>(CUPTI_ACTIVITY_ATTR_DEVICE_BUFFER_POOL_LIMIT, settings.pool_limit);
  if (!register_buffers()) return false;
  enable_tracing();
  if (settings.flush_ms > 0) std::thread(flush_periodically).detach();
  return std::atexit(finish) == 0;
}

}  // namespace
}  // namespace probe

extern "C" __attribute__((visibility("default"))) int InitializeInjection() {
  static std::atomic<bool> entered;
  if (!entered.exchange(true) && !probe::start()) PROBE_LOG("error %s", "could not start");
  return 1;
}
