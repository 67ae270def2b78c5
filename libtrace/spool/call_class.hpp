// What a CUDA call does, going by its name. libtrace picks the calls to trace with this, and the
// collector sorts recorded and imported calls with it.
#pragma once

#include <cstdint>
#include <string_view>

namespace kernscope::spool {

enum class CallClass : std::uint8_t {
  other,  // Analysis has no use for it, so the lean modes leave it out.
  launch,
  graph_launch,
  copy,
  memset,
  prefetch,
  wait_device,
  wait_stream,
  wait_event,
  query_stream,
  query_event,
  record_event,
  stream_wait_event,  // Orders two streams; the host does not wait.
  elapsed_time,
  allocate,
  release,
  begin_capture,
  end_capture,
  handle,    // Creates or destroys a stream or an event.
  setup,     // Contexts, modules, graph instantiation: slow, and meant to happen once.
  teardown,  // Destroys a context, and CUPTI's records with it.
  profiler_start,
  profiler_stop,
};

constexpr bool starts_gpu_work(CallClass call_class) {
  return call_class == CallClass::launch || call_class == CallClass::graph_launch ||
         call_class == CallClass::copy || call_class == CallClass::memset;
}

constexpr bool is_wait(CallClass call_class) {
  return call_class == CallClass::wait_device || call_class == CallClass::wait_stream ||
         call_class == CallClass::wait_event;
}

/// `cudaMemcpyAsync_ptsz_v7000` gives `cudaMemcpyAsync`.
constexpr std::string_view plain_call_name(std::string_view name) {
  for (;;) {
    std::size_t end = name.size();
    while (end > 0 && name[end - 1] >= '0' && name[end - 1] <= '9') --end;
    const std::string_view stem(name.data(), end);
    if (end < name.size() && stem.ends_with("_v")) {
      name = {name.data(), end - 2};
    } else if (name.ends_with("_ptsz") || name.ends_with("_ptds")) {
      name.remove_suffix(5);
    } else {
      return name;
    }
  }
}

namespace detail {

struct CallRule {
  std::string_view action;  // A final '*' matches any rest.
  CallClass call_class;
};

// The first match wins.
inline constexpr CallRule call_rules[] = {
    {"LaunchHostFunc", CallClass::handle},
    {"Launch*", CallClass::launch},
    {"ExtLaunch*", CallClass::launch},
    {"ModuleLaunch*", CallClass::launch},
    {"ExtModuleLaunch*", CallClass::launch},
    {"GraphLaunch", CallClass::graph_launch},
    {"Memcpy*", CallClass::copy},
    {"Memset*", CallClass::memset},
    {"MemPrefetch*", CallClass::prefetch},
    {"DeviceSynchronize", CallClass::wait_device},
    {"ThreadSynchronize", CallClass::wait_device},
    {"CtxSynchronize", CallClass::wait_device},
    {"StreamSynchronize", CallClass::wait_stream},
    {"EventSynchronize", CallClass::wait_event},
    {"StreamQuery", CallClass::query_stream},
    {"EventQuery", CallClass::query_event},
    {"EventRecord*", CallClass::record_event},
    {"StreamWaitEvent", CallClass::stream_wait_event},
    {"EventElapsedTime", CallClass::elapsed_time},
    {"Malloc*", CallClass::allocate},
    {"MemAlloc*", CallClass::allocate},
    {"HostAlloc", CallClass::allocate},
    {"HostMalloc", CallClass::allocate},
    {"HostRegister", CallClass::allocate},
    {"MemHostAlloc", CallClass::allocate},
    {"MemHostRegister", CallClass::allocate},
    {"MemCreate", CallClass::allocate},
    {"MemMap", CallClass::allocate},
    {"MemSetAccess", CallClass::allocate},
    {"ArrayCreate", CallClass::allocate},
    {"Array3DCreate", CallClass::allocate},
    {"Free*", CallClass::release},
    {"MemFree*", CallClass::release},
    {"HostFree", CallClass::release},
    {"HostUnregister", CallClass::release},
    {"MemHostUnregister", CallClass::release},
    {"MemRelease", CallClass::release},
    {"MemUnmap", CallClass::release},
    {"ArrayDestroy", CallClass::release},
    {"StreamBeginCapture*", CallClass::begin_capture},
    {"StreamEndCapture", CallClass::end_capture},
    {"StreamCreate*", CallClass::handle},
    {"StreamDestroy", CallClass::handle},
    {"EventCreate*", CallClass::handle},
    {"EventDestroy", CallClass::handle},
    {"InitDevice", CallClass::setup},
    {"CtxCreate", CallClass::setup},
    {"DevicePrimaryCtxRetain", CallClass::setup},
    {"ModuleLoad*", CallClass::setup},
    {"LibraryLoad*", CallClass::setup},
    {"LinkComplete", CallClass::setup},
    {"GraphInstantiate*", CallClass::setup},
    {"DeviceEnablePeerAccess", CallClass::setup},
    {"CtxEnablePeerAccess", CallClass::setup},
    {"DeviceReset", CallClass::teardown},
    {"ThreadExit", CallClass::teardown},
    {"CtxDestroy", CallClass::teardown},
    {"DevicePrimaryCtxReset", CallClass::teardown},
    {"DevicePrimaryCtxRelease", CallClass::teardown},
    {"ProfilerStart", CallClass::profiler_start},
    {"ProfilerStop", CallClass::profiler_stop},
};

inline constexpr std::string_view api_prefixes[] = {"__cuda", "cuda", "cu", "hip"};

}  // namespace detail

/// Takes runtime, driver and HIP names, with or without a version suffix.
constexpr CallClass classify_call(std::string_view name) {
  name = plain_call_name(name);
  for (const std::string_view prefix : detail::api_prefixes) {
    if (!name.starts_with(prefix)) continue;
    name.remove_prefix(prefix.size());
    for (auto [action, call_class] : detail::call_rules) {
      const bool open_ended = action.ends_with('*');
      if (open_ended) action.remove_suffix(1);
      if (open_ended ? name.starts_with(action) : name == action) return call_class;
    }
    break;
  }
  return CallClass::other;
}

}  // namespace kernscope::spool
