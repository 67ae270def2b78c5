// The entry point that the CUDA driver calls within the first cuInit. No CUDA function may be
// called from here, since the driver is not ready.

#include <sys/syscall.h>
#include <unistd.h>

#include "trace/activity_buffers.hpp"
#include "trace/api_tracing.hpp"
#include "trace/fatal_signals.hpp"
#include "trace/flusher.hpp"
#include "trace/memory_records.hpp"
#include "trace/own_threads.hpp"
#include "trace/phase_sync.hpp"
#include "trace/spool_file.hpp"
#include "trace/streams.hpp"

namespace kernscope::trace {
namespace {

using What = spool::Problem::What;

spool::Tick injection_end = 0;

void write_own_overhead(const char* name, spool::Tick start, spool::Tick end) {
  if (ThreadState* thread = this_thread()) {
    thread->writer.write_named(
        spool::Overhead{.head = {.type = spool::Type::overhead, .flags = spool::Overhead::own},
                        .start = start,
                        .end = end,
                        .thread = syscall(SYS_gettid)},
        HashedText(name));
  }
}

spool::Tick now() {
  return spool::read_tick(session()->ticks_are_tsc);
}

void record_managed_memory() {
  constexpr CUpti_ActivityUnifiedMemoryCounterKind kinds[] = {
      CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_HTOD,
      CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_DTOH,
      CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_DTOD,
      CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_GPU_PAGE_FAULT,
      CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_CPU_PAGE_FAULT_COUNT};
  CUpti_ActivityUnifiedMemoryCounterConfig counters[std::size(kinds)];
  for (std::size_t index = 0; index < std::size(kinds); ++index) {
    counters[index] = {CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_SCOPE_PROCESS_ALL_DEVICES,
                       kinds[index], 0, 1};
  }
  CUptiResult result = CUPTI_ERROR_NOT_SUPPORTED;
  if (cupti.ActivityConfigureUnifiedMemoryCounter != nullptr) {
    result = cupti.ActivityConfigureUnifiedMemoryCounter(counters, std::size(counters));
  }
  if (result == CUPTI_SUCCESS) {
    result = cupti.ActivityEnable(CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER);
  }
  if (result != CUPTI_SUCCESS) {
    report_problem(What::no_managed_memory, "CUPTI failed with %s.", cupti.describe(result));
  }
}

// A reset, a destroyed context and the last release of a primary one all come to this.
void write_context_end(CUcontext context) {
  ThreadState* thread = this_thread();
  std::uint32_t id = 0;
  if (thread == nullptr || cupti.GetContextId(context, &id) != CUPTI_SUCCESS) return;
  write_memory(*thread, spool::Memory::What::context_end,
               {.tick = thread->now(), .context = static_cast<std::int32_t>(id)});
}

void on_resource(CUpti_CallbackId id, const CUpti_ResourceData* data) {
  const Unnoticed unnoticed;
  switch (id) {
    case CUPTI_CBID_RESOURCE_CU_INIT_FINISHED:
      write_own_overhead("driver start-up", injection_end, now());
      if (session()->managed_memory) record_managed_memory();
      return;
    case CUPTI_CBID_RESOURCE_STREAM_CREATED:
      return note_stream_created(data->context, data->resourceHandle.stream);
    case CUPTI_CBID_RESOURCE_STREAM_DESTROY_STARTING:
      return note_stream_destroyed(data->resourceHandle.stream);
    case CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING:
      write_context_end(data->context);
      return note_context_destroyed(data->context);
    default: return;
  }
}

void on_callback(void* /*user*/, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                 const void* data) {
  if (!cupti.usable.load(std::memory_order_relaxed)) return;
  if (domain == CUPTI_CB_DOMAIN_RUNTIME_API || domain == CUPTI_CB_DOMAIN_DRIVER_API) [[likely]] {
    on_api_callback(domain == CUPTI_CB_DOMAIN_RUNTIME_API ? Api::runtime : Api::driver, id,
                    *static_cast<const CUpti_CallbackData*>(data));
  } else if (domain == CUPTI_CB_DOMAIN_RESOURCE) {
    on_resource(id, static_cast<const CUpti_ResourceData*>(data));
  } else if (domain == CUPTI_CB_DOMAIN_STATE && id == CUPTI_CBID_STATE_FATAL_ERROR) {
    cupti.usable = false;
    const char* message = static_cast<const CUpti_StateData*>(data)->notification.message;
    report_problem(What::cupti_stopped, "%s", message != nullptr ? message : "no reason given");
  }
}

void switch_on(CUpti_ActivityAttribute attribute) {
  std::uint8_t on = 1;
  std::size_t size = sizeof on;
  cupti.ActivitySetAttribute(attribute, &size, &on);
}

CUptiResult record_gpu_work() {
  cupti.SetThreadIdType(CUPTI_ACTIVITY_THREAD_ID_TYPE_SYSTEM);
  // Buffers are not declared zeroed, as that would also hold for those of torch.profiler.
  // Older versions have these too, but flushing them is not safe from another thread.
  if (cupti.version >= cupti_12_8) switch_on(CUPTI_ACTIVITY_ATTR_PER_THREAD_ACTIVITY_BUFFER);
  CUptiResult result = cupti.ActivityRegisterCallbacks(on_buffer_requested, on_buffer_completed);
  if (result != CUPTI_SUCCESS) return result;

  for (const auto kind : {CUPTI_ACTIVITY_KIND_DEVICE, CUPTI_ACTIVITY_KIND_CONTEXT,
                          CUPTI_ACTIVITY_KIND_STREAM, CUPTI_ACTIVITY_KIND_OVERHEAD}) {
    cupti.ActivityEnable(kind);
  }
  // These go together: with kernels alone, graphs that copy or set memory leak in CUPTI 13.0.
  for (const auto kind : {CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, CUPTI_ACTIVITY_KIND_MEMCPY,
                          CUPTI_ACTIVITY_KIND_MEMCPY2, CUPTI_ACTIVITY_KIND_MEMSET}) {
    if (result == CUPTI_SUCCESS) result = cupti.ActivityEnable(kind);
  }
  return result;
}

// The flusher, and the worker on which CUPTI returns full buffers.
CUptiResult start_threads() {
  const StartingOwnThreads own;
  return start_flusher() ? record_gpu_work() : CUPTI_ERROR_OUT_OF_MEMORY;
}

bool start_recording(const spool::Session& shared, spool::ProcessHeader& header) {
  if (!subscribe_to_cupti(shared, on_callback)) return false;
  header.cupti_version = cupti.version;
  header.simulated = cupti.simulated;
  fill_call_table();
  cupti.usable = true;
  const CUptiResult result = start_threads();
  if (result != CUPTI_SUCCESS) {
    cupti.usable = false;
    report_problem(What::no_cupti, "CUPTI failed with %s.", cupti.describe(result));
    cupti.Unsubscribe(cupti.subscriber);
    return false;
  }
  for (const auto id :
       {CUPTI_CBID_RESOURCE_CU_INIT_FINISHED, CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING,
        CUPTI_CBID_RESOURCE_STREAM_CREATED, CUPTI_CBID_RESOURCE_STREAM_DESTROY_STARTING}) {
    cupti.EnableCallback(1, cupti.subscriber, CUPTI_CB_DOMAIN_RESOURCE, id);
  }
  cupti.EnableCallback(1, cupti.subscriber, CUPTI_CB_DOMAIN_STATE, CUPTI_CBID_STATE_FATAL_ERROR);
  if (shared.sync_depth > 0) prepare_phase_sync();
  trace_calls(shared.api_mode);
  std::atexit([] { flush_for_good(); });
  std::at_quick_exit([] { flush_for_good(); });
  flush_before_fatal_signals();
  return true;
}

}  // namespace

/// libkernscope.so calls this round its own CUDA calls. They then lie within an open call, which
/// leaves them out, and their time counts as the profiler's.
KERNSCOPE_EXPORT void kernscope_trace_own_work(int begins) {
  static constexpr char own_work = 0;
  ThreadState* thread = this_thread();
  if (thread == nullptr) return;
  const Busy busy;
  if (begins != 0 && thread->call.function == nullptr) {
    thread->call = {&own_work, thread->now()};
  } else if (begins == 0 && thread->call.function == &own_work) {
    thread->call.function = nullptr;
    if (cupti.usable) write_own_overhead("scoped timers", thread->call.start, thread->now());
  }
}

/// Returns 1 whatever happens: the program must start CUDA with or without us.
KERNSCOPE_EXPORT int InitializeInjection() {
  static std::atomic<bool> entered;
  const Unnoticed unnoticed;
  if (entered.exchange(true) || session() == nullptr) return 1;
  const spool::Tick start = now();
  spool::ProcessHeader* header = process_header();
  if (header == nullptr) return 1;
  header->gpu_state =
      start_recording(*session(), *header) ? spool::GpuState::recording : spool::GpuState::failed;
  injection_end = now();
  write_own_overhead("profiler start-up", start, injection_end);
  return 1;
}

/// For a process in which CUDA started without us. CUPTI describes what exists only if asked.
KERNSCOPE_EXPORT void kernscope_trace_join_cuda() {
  if (injection_end != 0) return;
  InitializeInjection();
  if (!cupti.usable || cupti.ActivityEnableAndDump == nullptr) return;
  for (const auto kind :
       {CUPTI_ACTIVITY_KIND_DEVICE, CUPTI_ACTIVITY_KIND_CONTEXT, CUPTI_ACTIVITY_KIND_STREAM}) {
    cupti.ActivityEnableAndDump(kind);
  }
}

/// Spools all that CUPTI holds, for a process that runs on. The GPUs must be idle.
KERNSCOPE_EXPORT void kernscope_trace_flush() {
  flush_for_good();
  resume_flushing();
}

}  // namespace kernscope::trace
