// What a tool sees: injection, callbacks, records, and each habit and setting.
#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <set>
#include <thread>

#include "harness.hpp"
#include "testing/command.hpp"
#include "testing/files.hpp"

extern "C" void (*on_injection)();

namespace kernscope::sim {
namespace {

using testing::built_file;
using Names = std::vector<std::string>;

CUpti_SubscriberHandle subscribe(CUpti_CallbackFunc callback,
                                 std::initializer_list<CUpti_CallbackDomain> domains) {
  CUpti_SubscriberHandle handle = nullptr;
  EXPECT_EQ(cuptiSubscribe(&handle, callback, nullptr), CUPTI_SUCCESS);
  for (const auto domain : domains) EXPECT_EQ(cuptiEnableDomain(1, handle, domain), CUPTI_SUCCESS);
  return handle;
}

struct Seen {
  CUpti_CallbackId id;
  CUpti_CallbackData data;
};

std::vector<Seen> seen;

void note_call(void*, CUpti_CallbackDomain domain, CUpti_CallbackId id, const void* data) {
  const bool api = domain == CUPTI_CB_DOMAIN_RUNTIME_API || domain == CUPTI_CB_DOMAIN_DRIVER_API;
  seen.push_back({id, api ? *static_cast<const CUpti_CallbackData*>(data) : CUpti_CallbackData{}});
}

void watch_calls() {
  subscribe(note_call, {CUPTI_CB_DOMAIN_RUNTIME_API, CUPTI_CB_DOMAIN_DRIVER_API});
}

void inject(void (*initialize)()) {
  on_injection = initialize;
  setenv("CUDA_INJECTION64_PATH", built_file("tests/libsim_injected.so").c_str(), 1);
}

std::vector<CUpti_ActivityAPI> calls(CUpti_ActivityKind kind) {
  return flushed<CUpti_ActivityAPI>(kind);
}

std::vector<KernelRecord> record_kernels(int count) {
  start_recording();
  for (int i = 0; i < count; ++i) spin(5 * us);
  return finished_kernels();
}

testing::Outcome run_program(const char* name, const std::string& settings) {
  return testing::run({{built_file(std::string("tests/") + name)},
                       {"LD_LIBRARY_PATH=" + built_file("sim"), "KERNSCOPE_SIM=" + settings,
                        "CUDA_VISIBLE_DEVICES"}});
}

TEST(Program, RunsWithTheLibraryPathAlone) {
  for (const char* name : {"sim_ordinary", "sim_per_thread"}) {
    const auto outcome = run_program(name, "");
    EXPECT_EQ(outcome.out, "Simulated GPU: 2 4 6 8, spun enough, cudaSuccess\n");
    EXPECT_EQ(outcome.err, "");
  }
  EXPECT_EQ(run_program("sim_ordinary", "devices=0").out, "cudaErrorNoDevice\n");
}

TEST(Program, RefusesABadSettingByName) {
  for (const std::string bad : {"typo", "devices", "devices=-1", "untimed=2x", "cupti=11"}) {
    const auto outcome = run_program("sim_ordinary", "odd-names," + bad);
    EXPECT_EQ(outcome.exit_code, 2);
    EXPECT_NE(outcome.err.find("'" + bad + "'"), std::string::npos) << outcome.err;
  }
}

// The real library can name callbacks and step through a buffer with no driver.
template <typename Function>
Function* real(const char* name) {
  static void* const library = dlopen(REAL_CUPTI, RTLD_NOW | RTLD_LOCAL | RTLD_DEEPBIND);
  EXPECT_TRUE(library && !dlsym(library, "kernscopeSimulatedGpu"));
  return reinterpret_cast<Function*>(dlsym(library, name));
}

SIM_TEST(RealCupti, GivesTheSameNames, "") {
  const auto real_name = real<decltype(cuptiGetCallbackName)>("cuptiGetCallbackName");
  int named = 0;
  for (const auto domain : {CUPTI_CB_DOMAIN_RUNTIME_API, CUPTI_CB_DOMAIN_DRIVER_API}) {
    for (unsigned id = 1; id < 1000; ++id) {
      const char *expected = nullptr, *name = nullptr;
      ASSERT_EQ(cuptiGetCallbackName(domain, id, &name), real_name(domain, id, &expected)) << id;
      if (!name) continue;
      EXPECT_STREQ(name, expected);
      ++named;
    }
  }
  EXPECT_EQ(named, CUPTI_RUNTIME_TRACE_CBID_SIZE - 1 + CUPTI_DRIVER_TRACE_CBID_SIZE - 1);
}

void make_every_kind_of_record() {
  start_recording({CUPTI_ACTIVITY_KIND_OVERHEAD, CUPTI_ACTIVITY_KIND_DEVICE,
                   CUPTI_ACTIVITY_KIND_CONTEXT, CUPTI_ACTIVITY_KIND_STREAM,
                   CUPTI_ACTIVITY_KIND_RUNTIME, CUPTI_ACTIVITY_KIND_DRIVER,
                   CUPTI_ACTIVITY_KIND_INTERNAL_LAUNCH_API, CUPTI_ACTIVITY_KIND_SYNCHRONIZATION,
                   CUPTI_ACTIVITY_KIND_CUDA_EVENT});
  void* managed = nullptr;
  cudaMallocManaged(&managed, 4);
  CUpti_ActivityUnifiedMemoryCounterConfig faults{
      .kind = CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_GPU_PAGE_FAULT, .enable = 1};
  cuptiActivityConfigureUnifiedMemoryCounter(&faults, 1);
  cuptiActivityEnable(CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER);
  spin(0, nullptr, 1, managed);
  char* first = device_memory(4);
  cudaMemset(first, 0, 4);
  cudaMemcpy(first, "abc", 4, cudaMemcpyHostToDevice);
  cudaSetDevice(1);
  cudaMemcpyPeer(device_memory(4), 1, first, 0, 4);
  cudaEventSynchronize(recorded_event());
  cuCtxSynchronize();
  cuptiActivityFlushAll(1);
}

SIM_TEST(RealCupti, StepsThroughOurBuffersAlike, "internal-launches") {
  const auto real_next = real<decltype(cuptiActivityGetNextRecord)>("cuptiActivityGetNextRecord");
  make_every_kind_of_record();
  std::set<CUpti_ActivityKind> kinds;
  for (Bytes& buffer : delivered()) {
    if (buffer.empty()) continue;
    CUpti_Activity *ours = nullptr, *theirs = nullptr;
    while (cuptiActivityGetNextRecord(buffer.data(), buffer.size(), &ours) == CUPTI_SUCCESS) {
      ASSERT_EQ(real_next(buffer.data(), buffer.size(), &theirs), CUPTI_SUCCESS);
      ASSERT_EQ(ours, theirs);
      kinds.insert(ours->kind);
    }
    EXPECT_EQ(real_next(buffer.data(), buffer.size(), &theirs), CUPTI_ERROR_MAX_LIMIT_REACHED);
  }
  EXPECT_EQ(kinds.size(), 14);
}

SIM_TEST(Injection, HappensOnceAmongRacingThreadsAndCannotUseCuda, "") {
  static int injections = 0;
  inject([] {
    ++injections;
    EXPECT_EQ(cuInit(0), CUDA_ERROR_NOT_INITIALIZED);
    EXPECT_EQ(cudaFree(nullptr), cudaErrorInitializationError);
    subscribe(note_call, {CUPTI_CB_DOMAIN_RESOURCE});
    start_recording({CUPTI_ACTIVITY_KIND_DEVICE});
  });
  std::vector<std::jthread> threads(4);
  for (auto& thread : threads) thread = std::jthread([] { EXPECT_EQ(spin(0), cudaSuccess); });
  threads.clear();
  cudaStreamDestroy(new_stream());
  EXPECT_EQ(injections, 1);
  EXPECT_EQ(finished_kernels().size(), 4);
  EXPECT_STREQ(flushed<CUpti_ActivityDevice5>(CUPTI_ACTIVITY_KIND_DEVICE).at(1).name,
               "Simulated GPU");
  ASSERT_EQ(seen.size(), 4);
  EXPECT_EQ(seen[0].id, CUPTI_CBID_RESOURCE_CU_INIT_FINISHED);
  EXPECT_EQ(seen[1].id, CUPTI_CBID_RESOURCE_CONTEXT_CREATED);
  EXPECT_EQ(seen[2].id, CUPTI_CBID_RESOURCE_STREAM_CREATED);
  EXPECT_EQ(seen[3].id, CUPTI_CBID_RESOURCE_STREAM_DESTROY_STARTING);
}

TEST(Injection, ExitHandlerFindsCudaAliveUnlessTeardownIsEarly) {
  const auto exit_with_status_of_cuda = [] {
    inject([] { std::atexit([] { _exit(cudaDeviceSynchronize()); }); });
    spin(0);
    std::exit(1);
  };
  EXPECT_EQ(status_of_child("", exit_with_status_of_cuda), 0);
  EXPECT_EQ(WEXITSTATUS(status_of_child("early-teardown", exit_with_status_of_cuda)),
            cudaErrorCudartUnloading);
}

SIM_TEST(Callbacks, NestWithOneIdThatTheKernelCarries, "") {
  cudaStream_t stream = new_stream();
  start_recording({CUPTI_ACTIVITY_KIND_RUNTIME, CUPTI_ACTIVITY_KIND_DRIVER});
  watch_calls();
  spin(0, stream);
  const std::vector<Seen> launch = seen;
  const KernelRecord kernel = finished_kernels().at(0);
  Names names;
  for (const auto& [id, data] : launch) {
    names.push_back((data.callbackSite == CUPTI_API_ENTER ? "+" : "-") + std::to_string(id));
    EXPECT_EQ(data.correlationId, kernel.correlationId);
    EXPECT_EQ(data.contextUid, kernel.contextId);
    EXPECT_STREQ(data.symbolName, "_Z4spinyPi");
  }
  EXPECT_EQ(names, (Names{"+211", "+307", "-307", "-211"}));
  std::uint32_t stream_id = 0;
  EXPECT_EQ(cuptiGetStreamIdEx(nullptr, stream, 0, &stream_id), CUPTI_SUCCESS);
  EXPECT_EQ(stream_id, kernel.streamId);
  EXPECT_TRUE(calls(CUPTI_ACTIVITY_KIND_DRIVER).empty());
  EXPECT_EQ(calls(CUPTI_ACTIVITY_KIND_RUNTIME).size(), 2);
}

SIM_TEST(Callbacks, CarryArgumentsTheResultAndTheClientsOwnData, "") {
  static int exits = 0;
  const auto check = [](void*, CUpti_CallbackDomain, CUpti_CallbackId, const void* erased) {
    const auto& data = *static_cast<const CUpti_CallbackData*>(erased);
    const auto& params = *static_cast<const cudaSetDevice_v3020_params*>(data.functionParams);
    if (data.callbackSite == CUPTI_API_ENTER) {
      *data.correlationData = params.device;
      return;
    }
    ++exits;
    EXPECT_EQ(*data.correlationData, 5);
    EXPECT_EQ(*static_cast<cudaError_t*>(data.functionReturnValue), cudaErrorInvalidDevice);
  };
  cuptiEnableCallback(1, subscribe(check, {}), CUPTI_CB_DOMAIN_RUNTIME_API,
                      CUPTI_RUNTIME_TRACE_CBID_cudaSetDevice_v3020);
  cudaFree(nullptr);
  cudaSetDevice(5);
  EXPECT_EQ(exits, 1);
}

extern "C" cudaError_t cudaStreamQuery_ptsz(cudaStream_t);

SIM_TEST(Callbacks, PerThreadCallsReachTheDriversTwin, "") {
  spin(1000 * ms, new_stream(cudaStreamDefault));
  watch_calls();
  EXPECT_EQ(cudaStreamQuery_ptsz(nullptr), cudaSuccess);
  EXPECT_EQ(seen.at(0).id, CUPTI_RUNTIME_TRACE_CBID_cudaStreamQuery_ptsz_v7000);
  EXPECT_EQ(seen.at(1).id, CUPTI_DRIVER_TRACE_CBID_cuStreamQuery_ptsz);
}

SIM_TEST(Habits, OneRunningKernelHoldsBackItsBufferAndLosesItsTimesIfForced, "") {
  start_recording();
  spin(5 * us);
  cudaDeviceSynchronize();
  spin(3'600'000 * ms);
  EXPECT_TRUE(flushed_kernels(false).empty());
  const auto kernels = flushed_kernels();
  ASSERT_EQ(kernels.size(), 2);
  EXPECT_EQ(duration(kernels[0]), 5 * us);
  EXPECT_EQ(kernels[1].start | kernels[1].end, 0);
}

SIM_TEST(Habits, FullBuffersComeBackUnaskedAndShuffled, "") {
  start_recording();
  for (int i = 0; i < 40; ++i) spin(0);
  while (delivered().size() < 2) usleep(1000);
  const auto kernels = flushed<KernelRecord>(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
  ASSERT_EQ(kernels.size(), 40);
  EXPECT_FALSE(std::is_sorted(kernels.begin(), kernels.begin() + 16,
                              [](auto& a, auto& b) { return a.gridId < b.gridId; }));
}

SIM_TEST(Habits, ThreadIdsAreTruncatedUnlessAsked, "") {
  start_recording();
  cuptiActivityEnableRuntimeApi(CUPTI_RUNTIME_TRACE_CBID_cudaLaunchKernel_v7000, 1);
  spin(0);
  EXPECT_EQ(calls(CUPTI_ACTIVITY_KIND_RUNTIME).at(0).threadId,
            static_cast<std::uint32_t>(pthread_self()));
  cuptiSetThreadIdType(CUPTI_ACTIVITY_THREAD_ID_TYPE_SYSTEM);
  cudaDeviceSynchronize();
  spin(0);
  EXPECT_EQ(calls(CUPTI_ACTIVITY_KIND_RUNTIME).at(1).threadId, gettid());
}

SIM_TEST(Habits, ResetLosesWhatWasNotFlushed, "") {
  EXPECT_EQ(record_kernels(1).size(), 1);
  spin(0);
  cudaDeviceReset();
  spin(0);
  const auto kernels = finished_kernels();
  ASSERT_EQ(kernels.size(), 2);
  EXPECT_EQ(kernels[1].gridId, 3);
  EXPECT_NE(kernels[1].contextId, kernels[0].contextId);
}

SIM_TEST(Habits, DirtyBuffersSpoilRecordsOnlyIfDeclaredZeroed, "") {
  fill_buffers_with(0x11);
  EXPECT_EQ(duration(record_kernels(1).at(0)), 5 * us);
  std::uint8_t on = 1;
  std::size_t size = 1;
  cuptiActivitySetAttribute(CUPTI_ACTIVITY_ATTR_ZEROED_OUT_ACTIVITY_BUFFER, &size, &on);
  EXPECT_NE(duration(record_kernels(1).at(1)), 5 * us);
}

SIM_TEST(Habits, ATimestampCallbackLosesKernelTimes, "") {
  cuptiActivityRegisterTimestampCallback([]() -> std::uint64_t { return now(); });
  EXPECT_EQ(record_kernels(1).at(0).end, 0);
}

TEST(Habits, FlushAbortsInAResourceCallbackAndHangsInAForkedChild) {
  const auto flush_in_callback = [] {
    subscribe([](auto...) { cuptiActivityFlushAll(0); }, {CUPTI_CB_DOMAIN_RESOURCE});
    cuInit(0);
  };
  EXPECT_EQ(WTERMSIG(status_of_child("", flush_in_callback)), SIGABRT);
  const auto flush_after_fork = [] {
    cuInit(0);
    const int status = status_of_child("", [] {
      if (spin(0) != cudaErrorInitializationError) return;
      ualarm(100'000, 0);
      cuptiActivityFlushAll(1);
    });
    EXPECT_EQ(WTERMSIG(status), SIGALRM);
  };
  EXPECT_EQ(status_of_child("", flush_after_fork), 0);
}

SIM_TEST(Settings, OldCuptiHasShorterRecordsAndFewerFunctions, "cupti=12.1") {
  std::uint32_t version = 0;
  cuptiGetVersion(&version);
  EXPECT_EQ(version, 18);
  EXPECT_EQ(dlsym(RTLD_DEFAULT, "cuptiActivityEnableDriverApi"), nullptr);
  std::uint8_t on = 1;
  std::size_t size = 1;
  EXPECT_EQ(cuptiActivitySetAttribute(CUPTI_ACTIVITY_ATTR_PER_THREAD_ACTIVITY_BUFFER, &size, &on),
            CUPTI_ERROR_INVALID_PARAMETER);
  EXPECT_EQ(record_kernels(2).size(), 2);
  EXPECT_EQ(delivered().at(0).size(), 2 * sizeof(CUpti_ActivityKernel9));
}

SIM_TEST(Settings, FutureCuptiHasLongerAndUnknownRecords, "cupti=future") {
  EXPECT_EQ(duration(record_kernels(2).at(1)), 5 * us);
  EXPECT_EQ(delivered().at(0).size(), 2 * (sizeof(KernelRecord) + 16) + 16);
}

SIM_TEST(Settings, SubscribeError, "subscribe-error=39") {
  CUpti_SubscriberHandle handle = nullptr;
  EXPECT_EQ(cuptiSubscribe(&handle, note_call, nullptr), 39);
  EXPECT_EQ(spin(0), cudaSuccess);
}

SIM_TEST(Settings, NoKernelRecords, "no-kernel-records") {
  EXPECT_TRUE(record_kernels(3).empty());
}

SIM_TEST(Settings, DropRecords, "drop-records=3") {
  EXPECT_EQ(record_kernels(5).size(), 2);
  for (const std::size_t expected : {3, 0}) {
    std::size_t dropped = 9;
    cuptiActivityGetNumDroppedRecords(nullptr, 0, &dropped);
    EXPECT_EQ(dropped, expected);
  }
}

SIM_TEST(Settings, Untimed, "untimed=2") {
  const auto kernels = record_kernels(6);
  ASSERT_EQ(kernels.size(), 6);
  for (const int i : {0, 2, 4}) EXPECT_EQ(duration(kernels[i]), 5 * us);
  EXPECT_TRUE(kernels[1].start == 0 && kernels[1].end == 0);
  EXPECT_TRUE(kernels[3].start != 0 && kernels[3].end == 0);
  EXPECT_EQ(duration(kernels[5]), -1);
}

SIM_TEST(Settings, FirstCorrelation, "first-correlation=4294967295") {
  const auto kernels = record_kernels(3);
  EXPECT_EQ(kernels.at(0).correlationId, 4294967295);
  EXPECT_EQ(kernels.at(2).correlationId, 1);
}

SIM_TEST(Settings, IdsNeedApiRecords, "ids-need-api-records") {
  EXPECT_EQ(record_kernels(1).at(0).correlationId, 0);
  cuptiActivityEnable(CUPTI_ACTIVITY_KIND_DRIVER);
  EXPECT_NE(record_kernels(1).at(1).correlationId, 0);
}

SIM_TEST(Settings, InternalLaunches, "internal-launches") {
  cudaFree(nullptr);
  start_recording({CUPTI_ACTIVITY_KIND_INTERNAL_LAUNCH_API});
  watch_calls();
  spin(0);
  EXPECT_TRUE(seen.empty());
  EXPECT_EQ(calls(CUPTI_ACTIVITY_KIND_INTERNAL_LAUNCH_API).at(0).correlationId,
            finished_kernels().at(0).correlationId);
}

SIM_TEST(Settings, NestedRecords, "nested-records") {
  cudaFree(nullptr);
  start_recording({CUPTI_ACTIVITY_KIND_RUNTIME, CUPTI_ACTIVITY_KIND_DRIVER});
  spin(0);
  const auto outer = calls(CUPTI_ACTIVITY_KIND_RUNTIME).at(0);
  const auto inner = calls(CUPTI_ACTIVITY_KIND_DRIVER).at(0);
  EXPECT_EQ(inner.correlationId, outer.correlationId);
  EXPECT_TRUE(outer.start <= inner.start && inner.end <= outer.end);
}

SIM_TEST(Settings, Clocks, "clock-offset=-7000000000000,gpu-clock-skew=2000000000000") {
  const Nanos before = now();
  std::uint64_t stamp = 0;
  cuptiGetTimestamp(&stamp);
  const KernelRecord kernel = record_kernels(1).at(0);
  const Nanos after = now();
  for (const Nanos time : {stamp + 7'000'000 * ms, kernel.end + 5'000'000 * ms}) {
    EXPECT_TRUE(before <= time && time <= after);
  }
}

SIM_TEST(Settings, Drift, "gpu-clock-drift=1000000") {
  EXPECT_EQ(duration(record_kernels(1).at(0)), 10 * us);
}

SIM_TEST(Settings, OddNames, "odd-names") {
  const auto kernels = record_kernels(7);
  EXPECT_STREQ(kernels.at(0).name, "_Z4spinyPi");
  EXPECT_EQ(kernels.at(2).name, nullptr);
  EXPECT_EQ(std::strlen(kernels.at(6).name), 100'000);
}

SIM_TEST(Settings, FatalAfter, "fatal-after=2") {
  subscribe(note_call, {CUPTI_CB_DOMAIN_STATE});
  EXPECT_EQ(record_kernels(1).size(), 1);
  EXPECT_TRUE(seen.empty());
  EXPECT_EQ(spin(0), cudaSuccess);
  EXPECT_EQ(seen.at(0).id, CUPTI_CBID_STATE_FATAL_ERROR);
  EXPECT_EQ(cuptiActivityFlushAll(1), CUPTI_ERROR_UNKNOWN);
}

SIM_TEST(Settings, TakeoverAfter, "takeover-after=3") {
  EXPECT_EQ(record_kernels(2).size(), 2);
  for (int i = 0; i < 50; ++i) spin(0);
  EXPECT_EQ(finished_kernels().size(), 2);
  EXPECT_EQ(cuptiActivityFlushAll(1), CUPTI_SUCCESS);
}

}  // namespace
}  // namespace kernscope::sim
