// Each of CUPTI's habits, and each setting.
#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>

#include "harness.hpp"

namespace kernscope::sim {
namespace {

std::vector<KernelRecord> record_kernels(int count) {
  start_recording();
  for (int i = 0; i < count; ++i) spin(5 * us);
  return finished_kernels();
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
