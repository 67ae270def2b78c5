// What a tool sees: injection, callbacks and records.
#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>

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

void inject(void (*initialize)()) {
  on_injection = initialize;
  setenv("CUDA_INJECTION64_PATH", built_file("tests/libsim_injected.so").c_str(), 1);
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

}  // namespace
}  // namespace kernscope::sim
