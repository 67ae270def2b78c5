#include "trace/api_tracing.hpp"

#include "trace/clock_reads.hpp"
#include "trace/cost_sample.hpp"
#include "trace/graph_capture.hpp"
#include "trace/memory_records.hpp"
#include "trace/native_stack.hpp"
#include "trace/phase_sync.hpp"
#include "trace/python_stack.hpp"
#include "trace/sampling.hpp"
#include "trace/spool_file.hpp"
#include "trace/streams.hpp"

namespace kernscope::trace {
namespace {

using spool::ApiMode;
using spool::CallClass;

constexpr int not_ready = 600;  // The same in the runtime and the driver.

constinit std::atomic<ApiMode> current_mode{ApiMode::lean};
constinit std::atomic<bool> has_all_callbacks{false}, has_flushed_devices{false};

// libtrace has to act on these at the moment of the call, so no mode can do without their
// callbacks.
bool needs_callback(CallClass call_class) {
  return call_class == CallClass::teardown || call_class == CallClass::begin_capture ||
         call_class == CallClass::profiler_start || call_class == CallClass::profiler_stop;
}

void enable_calls(ApiMode mode) {
  for (const Api api : {Api::runtime, Api::driver}) {
    const bool runtime = api == Api::runtime;
    const auto enable_record =
        runtime ? cupti.ActivityEnableRuntimeApi : cupti.ActivityEnableDriverApi;
    const bool by_callback = mode != ApiMode::records && !(mode == ApiMode::driver && runtime);
    for (std::uint32_t id = 1; id < max_callback_ids; ++id) {
      const CallClass call_class = function_of(api, id).call_class;
      if (call_class == CallClass::other) continue;
      if (by_callback || needs_callback(call_class)) {
        cupti.EnableCallback(1, cupti.subscriber,
                             runtime ? CUPTI_CB_DOMAIN_RUNTIME_API : CUPTI_CB_DOMAIN_DRIVER_API,
                             id);
      } else if (mode == ApiMode::records) {
        enable_record(id, 1);
      }
    }
  }
}

void flush_before(const Function& function) {
  const Unnoticed unnoticed;
  if (function.call_class == CallClass::teardown) {
    // CUPTI frees a context's records with it, and one running kernel would hold back all the rest.
    // A release is seldom the last, though, and forcing would cost other kernels their times.
    cupti.ActivityFlushAll(
        function.name.text.ends_with("Release") ? 0 : CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
  } else if (spool::starts_gpu_work(function.call_class) && !has_flushed_devices.exchange(true)) {
    // The records that describe the devices must not be held back behind a long first kernel.
    cupti.ActivityFlushAll(0);
  }
}

// `kernel` lets the collector tell the stub that nvcc names after a kernel from the user's code.
__attribute__((noinline)) spool::Slot define_site(Writer& writer, const Stack& stack,
                                                  const char* kernel) {
  if (stack.count == 0) return spool::no_site;
  char room[6 * 1024];
  return writer.define_site(stack.key(), [&] {
    const Unnoticed unnoticed;
    const bool named = stack.origin == spool::Origin::native_launch && kernel != nullptr;
    return describe(stack, named ? kernel : "", room);
  });
}

__attribute__((noinline)) spool::Slot site_of_call(ThreadState& thread, const Function* function,
                                                   const char* kernel) {
  Stack stack;
  if (capture_python_call(stack)) return define_site(thread.writer, stack, kernel);
  const void* frame = __builtin_frame_address(0);
  StackMemo& memo = thread.call_stacks.expected(
      frame, reinterpret_cast<std::uintptr_t>(function) + reinterpret_cast<std::uintptr_t>(kernel));
  const bool is_known = memo.holds(frame);
  if (is_known && memo.key == 0) return spool::no_site;
  spool::Slot site = is_known ? thread.writer.find_site(memo.key) : spool::no_site;
  if (site == spool::no_site) {
    const bool is_launch = function != nullptr && function->call_class == CallClass::launch;
    capture_native_call(stack, frame, memo, is_launch);
    site = define_site(thread.writer, stack, kernel);
  }
  thread.call_stacks.passed(memo.key);
  return site;
}

// The site of a launch is taken at its end, when the kernel is known to be sound.
void open_call(ThreadState& thread, const Function& function) {
  const Busy busy;
  const bool has_site = !thread.in_own_call && function.call_class != CallClass::launch;
  const spool::Slot site = has_site ? site_of_call(thread, &function, nullptr) : spool::no_site;
  thread.call = {.function = &function, .start = thread.now(), .site = site};
  thread.writer.show_call(function.name, site, thread.call.start);
}

void enter(ThreadState& thread, const Function& function, const CUpti_CallbackData& data) {
  if (function.call_class == CallClass::teardown ||
      !has_flushed_devices.load(std::memory_order_relaxed)) [[unlikely]] {
    flush_before(function);
  }
  if (thread.call.function == nullptr) {
    const CostSample sample(thread, spool::Cost::Part::call_start);
    if (function.call_class == CallClass::begin_capture) suspend_phase_sync();
    if (!thread.in_own_call) note_call_for_clock_reads();
    pause_sampling();
    open_call(thread, function);
  } else if (spool::starts_gpu_work(function.call_class)) {
    // Should a driver call not share the id of the runtime call round it, GPU records bear its id.
    thread.call.inner_correlation = data.correlationId;
  }
}

Arguments add_arguments(ThreadState& thread, const Function& function, const void* parameters,
                        spool::Call& call) {
  const bool succeeded = call.result == 0 || call.result == not_ready;
  const Arguments arguments = function.read_arguments(parameters, succeeded);
  call.value = arguments.value;
  call.extra = arguments.extra;
  if (!arguments.has_stream) return arguments;

  void* stream = arguments.stream;
  if (stream == nullptr) {
    stream = function.per_thread_default_stream ? per_thread_stream : legacy_stream;
  }
  if (succeeded) {
    const StreamId id = identify_stream(thread, stream);
    call.context = id.context;
    call.stream = id.stream;
  }
  if (follow_graph_capture(function.call_class, succeeded,
                           stream == per_thread_stream ? &thread : stream,
                           reinterpret_cast<void*>(arguments.value))) {
    call.head.flags |= spool::Call::captured;
  }
  return arguments;
}

void write_virtual_memory(ThreadState& thread, const Arguments& arguments,
                          const spool::Call& call) {
  using What = spool::Memory::What;
  write_memory(thread, arguments.created != 0 ? What::physical : What::mapping,
               {.tick = call.end,
                .bytes = call.value,
                .address = call.extra,
                .handle = arguments.created | arguments.mapped,
                .device = arguments.device},
               call.site);
}

void act_on(const Function& function, const spool::Call& call) {
  if (function.call_class == CallClass::profiler_start) switch_capture(call.start, true, false);
  if (function.call_class == CallClass::profiler_stop) switch_capture(call.end, false, false);
  // Only the arguments of a launch tell whether it was captured.
  if (function.call_class == CallClass::begin_capture && current_mode == ApiMode::records &&
      !has_all_callbacks.exchange(true)) {
    enable_calls(ApiMode::lean);
  }
  // NVIDIA's manual allows CUPTI to give out ids only while API records are on.
  if (call.correlation == 0 && current_mode != ApiMode::full &&
      (spool::starts_gpu_work(function.call_class) || function.call_class == CallClass::allocate)) {
    trace_calls(ApiMode::full);
  }
}

// Symbols can be kilobytes long, so one is known by its address and length.
std::uint16_t kernel_of_launch(Writer& writer, const Function& function, const char* symbol) {
  if (symbol == nullptr) return 0;
  HashedText name;
  name.text = symbol;
  const std::uint64_t mixed =
      (reinterpret_cast<std::uintptr_t>(symbol) + (name.text.size() << 48)) * 0x9e3779b97f4a7c15;
  name.hash = mixed ^ mixed >> 32;
  if (Writer::slot_of(name) == Writer::slot_of(function.name)) name.hash ^= 1;
  const spool::Slot slot = Writer::slot_of(name);
  return static_cast<std::uint16_t>(writer.try_define(slot, name) ? slot + 1 : 0);
}

void leave(ThreadState& thread, Api api, const Function& function, const CUpti_CallbackData& data) {
  const CostSample sample(thread, spool::Cost::Part::call_end);
  const Busy busy;
  const spool::Tick end = thread.now();
  const OpenCall open = thread.call;
  thread.call.function = nullptr;
  resume_sampling(end + spool::settling_ticks(thread.ticks_are_tsc));
  thread.last_context = data.context;
  thread.writer.hide_call();
  thread.last_context_id = data.contextUid;

  spool::Call call{
      .head = {.type = spool::Type::call,
               .flags = api == Api::driver ? spool::Call::driver : std::uint8_t{0}},
      .start = open.start,
      .end = end,
      .correlation = open.inner_correlation != 0 ? open.inner_correlation : data.correlationId,
      .result =
          data.functionReturnValue != nullptr ? *static_cast<int*>(data.functionReturnValue) : 0,
      .context = data.context != nullptr ? static_cast<std::int32_t>(data.contextUid) : -1,
      .stream = -1,
      .site = open.site};
  Arguments arguments;
  if (function.read_arguments != nullptr && data.functionParams != nullptr) {
    arguments = add_arguments(thread, function, data.functionParams, call);
  }
  if (needs_callback(function.call_class) || call.correlation == 0) [[unlikely]] {
    const Unnoticed unnoticed;
    act_on(function, call);
  }
  if (function.call_class == CallClass::begin_capture) resume_phase_sync();
  if (thread.in_own_call) {
    call.head.flags |= spool::Call::own;
  } else if (function.call_class == CallClass::launch) {
    const char* symbol = call.result == 0 ? data.symbolName : nullptr;
    call.site = site_of_call(thread, &function, symbol);
    call.kernel = kernel_of_launch(thread.writer, function, symbol);
  }
  thread.writer.write_named(call, function.name);
  if ((arguments.created | arguments.mapped) != 0) write_virtual_memory(thread, arguments, call);
}

}  // namespace

spool::Slot site_of_allocation(ThreadState& thread) {
  return site_of_call(thread, nullptr, nullptr);
}

void trace_calls(ApiMode mode) {
  const bool selects_records =
      cupti.ActivityEnableRuntimeApi != nullptr && cupti.ActivityEnableDriverApi != nullptr;
  if (mode == ApiMode::records && !selects_records) mode = ApiMode::full;
  if (current_mode.exchange(mode) == ApiMode::full) return;
  process_header()->api_mode = mode;
  enable_calls(mode);
  if (mode != ApiMode::full) return;
  for (const auto kind : {CUPTI_ACTIVITY_KIND_RUNTIME, CUPTI_ACTIVITY_KIND_DRIVER,
                          CUPTI_ACTIVITY_KIND_INTERNAL_LAUNCH_API}) {
    cupti.ActivityEnable(kind);
  }
}

void on_api_callback(Api api, std::uint32_t id, const CUpti_CallbackData& data) {
  const Function& function = function_of(api, id);
  ThreadState* thread = this_thread();
  if (thread == nullptr || function.name.text.empty()) return;
  // Only the outermost call counts. One that began before tracing did is left out.
  if (data.callbackSite == CUPTI_API_ENTER) {
    enter(*thread, function, data);
  } else if (thread->call.function == &function) {
    leave(*thread, api, function, data);
  }
}

}  // namespace kernscope::trace
