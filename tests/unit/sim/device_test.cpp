// The device model. Times come from records, which no load on the machine can change, and a call
// that must not block is made behind a kernel that outlasts the test.
#include <algorithm>
#include <functional>
#include <random>
#include <thread>

#include "harness.hpp"
#include "model/timeline.hpp"

namespace kernscope::sim {
namespace {

// Long enough to enqueue a few calls behind it on a loaded machine.
constexpr Nanos head_start = 300 * ms;
constexpr Nanos endless = 3'600'000 * ms;
constexpr unsigned full_grid = 264;  // 132 multiprocessors, two blocks of 1,024 threads on each.

Nanos gap(const KernelRecord& earlier, const KernelRecord& later) {
  return static_cast<Nanos>(later.start - earlier.end);
}

TEST(Timeline, BooksTheEarliestStretchThatASlotBySlotSearchFinds) {
  constexpr int capacity = 4;
  std::minstd_rand random(1);
  const auto below = [&](int limit) { return static_cast<int>(random() % limit); };
  Timeline timeline(capacity);
  std::vector<int> used(10'000), holders(used.size());
  for (int i = 0; i < 500; ++i) {
    const int ready = 4 * i + below(40), length = 1 + below(9);
    const int units = 1 + below(capacity), holder = below(2);
    int start = ready;
    for (int t = start; t < start + length; ++t) {
      if (used[t] > 0 && (holders[t] != holder || used[t] + units > capacity)) start = t + 1;
    }
    for (int t = start; t < start + length; ++t) {
      used[t] += units;
      holders[t] = holder;
    }
    timeline.forget_before(4 * i);
    ASSERT_EQ(timeline.book({ready, length, units, static_cast<std::uint32_t>(holder)}), start);
  }
}

SIM_TEST(Order, LegacyStreamJoinsBlockingStreamsOnly, "") {
  start_recording();
  cudaStream_t blocking = new_stream(cudaStreamDefault), apart = new_stream();
  spin(head_start, blocking);
  spin(20 * us);
  spin(30 * us, blocking);
  spin(40 * us, apart);
  const auto kernels = finished_kernels();
  ASSERT_EQ(kernels.size(), 4);
  EXPECT_GE(now(), kernels[2].end);
  EXPECT_EQ(duration(kernels[1]), 20 * us);
  EXPECT_EQ(kernels[1].streamId, 7);
  EXPECT_EQ(gap(kernels[0], kernels[1]), 1 * us);
  EXPECT_EQ(gap(kernels[1], kernels[2]), 1 * us);
  EXPECT_LT(kernels[3].end, kernels[0].end);
}

SIM_TEST(Order, EventsJoinStreamsAndTimeWork, "") {
  start_recording();
  cudaStream_t first = new_stream(), second = new_stream();
  spin(head_start, first);
  cudaEvent_t start = recorded_event(first);
  cudaStreamWaitEvent(second, start);
  spin(2 * ms, second);
  cudaEvent_t stop = recorded_event(second);
  float elapsed = 0;
  EXPECT_EQ(cudaEventElapsedTime(&elapsed, start, stop), cudaErrorNotReady);
  cudaEventSynchronize(stop);
  EXPECT_EQ(cudaEventElapsedTime(&elapsed, start, stop), cudaSuccess);
  EXPECT_FLOAT_EQ(elapsed, 2.001F);
  EXPECT_EQ(cudaGetLastError(), cudaSuccess);
}

SIM_TEST(Order, KernelsOverlapWhileSlotsAreFree, "") {
  start_recording();
  spin(head_start, new_stream(), full_grid / 2);
  spin(head_start, new_stream(), full_grid / 2);
  spin(10 * us, new_stream(), 1);
  const auto kernels = finished_kernels();
  ASSERT_EQ(kernels.size(), 3);
  EXPECT_LT(kernels[1].start, kernels[0].end);
  EXPECT_EQ(kernels[2].start, kernels[0].end);
}

SIM_TEST(Order, DevicesAndThreadsOwnStreamsAreIndependent, "") {
  spin(endless, cudaStreamPerThread);
  std::thread([] {
    spin(10 * us, cudaStreamPerThread);
    EXPECT_EQ(cudaStreamSynchronize(cudaStreamPerThread), cudaSuccess);
  }).join();
  EXPECT_EQ(cudaStreamQuery(cudaStreamPerThread), cudaErrorNotReady);
  cudaSetDevice(1);
  EXPECT_EQ(cudaDeviceSynchronize(), cudaSuccess);
}

SIM_TEST(Order, CopiesShareAnEngineInEachDirection, "") {
  char *host = pinned_memory(3 * megabyte), *device = device_memory(3 * megabyte);
  start_recording();
  spin(head_start);
  cudaEvent_t gate = recorded_event();
  for (const std::size_t at : {0 * megabyte, megabyte, 2 * megabyte}) {
    cudaStream_t stream = new_stream();
    cudaStreamWaitEvent(stream, gate);
    const bool up = at < 2 * megabyte;
    cudaMemcpyAsync((up ? device : host) + at, (up ? host : device) + at, megabyte,
                    cudaMemcpyDefault, stream);
  }
  const std::uint64_t open = finished_kernels().at(0).end + 1 * us;
  std::vector<std::pair<int, Nanos>> starts;
  for (const auto& copy : flushed<CUpti_ActivityMemcpy6>(CUPTI_ACTIVITY_KIND_MEMCPY)) {
    EXPECT_EQ(duration(copy), 2 * us + megabyte / 8);
    starts.emplace_back(copy.copyKind, copy.start - open);
  }
  std::sort(starts.begin(), starts.end());
  EXPECT_EQ(starts, (decltype(starts){{1, 0}, {1, 127 * us}, {2, 0}}));
}

SIM_TEST(Blocking, TheCallAfterAFullQueueWaitsForTheFirstKernel, "") {
  start_recording({CUPTI_ACTIVITY_KIND_OVERHEAD});
  spin(2 * head_start);
  for (int i = 0; i < 1024; ++i) spin(1 * us);
  const auto kernels = finished_kernels();
  ASSERT_EQ(kernels.size(), 1025);
  auto overheads = flushed<CUpti_ActivityOverhead3>(CUPTI_ACTIVITY_KIND_OVERHEAD);
  ASSERT_EQ(overheads.size(), 2);
  if (overheads[0].start > overheads[1].start) std::swap(overheads[0], overheads[1]);
  EXPECT_EQ(overheads[0].overheadKind, CUPTI_ACTIVITY_OVERHEAD_LAZY_FUNCTION_LOADING);
  EXPECT_EQ(overheads[1].overheadKind, CUPTI_ACTIVITY_OVERHEAD_COMMAND_BUFFER_FULL);
  EXPECT_EQ(overheads[1].correlationId, kernels.back().correlationId);
  EXPECT_GE(overheads[1].end, kernels[0].end);
}

SIM_TEST(Blocking, StartingAndLaunchingTakeTheirTime, "") {
  const Nanos start = now();
  spin(0);
  const Nanos warm = now();
  for (int i = 0; i < 1000; ++i) spin(0);
  EXPECT_GE(warm - start, 30 * ms);
  EXPECT_GE(now() - warm, 4 * ms);
}

SIM_TEST(Blocking, TheseCallsWaitForEarlierWork, "") {
  char *pinned = pinned_memory(megabyte), *device = device_memory(megabyte);
  std::vector<char> pageable(megabyte);
  const std::function<cudaError_t()> calls[] = {
      [&] { return cudaMemcpy(device, pageable.data(), megabyte, cudaMemcpyHostToDevice); },
      [&] { return cudaMemcpy(device, pinned, 4, cudaMemcpyHostToDevice); },
      [&] { return cudaMemcpy(pinned, device, 4, cudaMemcpyDeviceToHost); },
      [&] { return cudaMemcpyAsync(pageable.data(), device, 4, cudaMemcpyDeviceToHost); },
      [&] { return cudaMemcpyAsync(pinned, pinned + 4, 4, cudaMemcpyHostToHost); },
      [&] { return cudaMemset(pinned, 0, 4); },
      [&] { return cudaFree(device); },
      [&] { return cudaFreeHost(pinned); },
  };
  for (const auto& call : calls) {
    SCOPED_TRACE(&call - calls);
    spin(20 * ms);
    cudaEvent_t done = recorded_event();
    EXPECT_EQ(call(), cudaSuccess);
    EXPECT_EQ(cudaEventQuery(done), cudaSuccess);
  }
}

SIM_TEST(Blocking, TheseCallsDoNot, "") {
  char *pinned = pinned_memory(megabyte), *device = device_memory(2 * megabyte);
  std::vector<char> small(64 << 10);
  spin(endless);
  cudaMemcpy(device, small.data(), small.size(), cudaMemcpyHostToDevice);
  cudaMemcpyAsync(device, pinned, megabyte, cudaMemcpyHostToDevice);
  cudaMemcpyAsync(pinned, device, megabyte, cudaMemcpyDeviceToHost);
  cudaMemcpy(device + megabyte, device, megabyte, cudaMemcpyDeviceToDevice);
  cudaMemcpyPeer(device_memory(4), 0, device, 1, 4);
  cudaMemset(device, 0, megabyte);
  cudaLaunchHostFunc(
      nullptr, [](void*) { std::abort(); }, nullptr);
  cudaMemsetAsync(pinned, 0, 4);
  cudaFreeAsync(device, nullptr);
  cudaFree(nullptr);
  EXPECT_EQ(cudaGetLastError(), cudaSuccess);
  EXPECT_EQ(cudaStreamQuery(nullptr), cudaErrorNotReady);
}

SIM_TEST(Driver, ContextsTakeTurnsWithKernelsFromPtx, "") {
  start_recording();
  int count = 0;
  EXPECT_EQ(cuDeviceGetCount(&count), CUDA_ERROR_NOT_INITIALIZED);
  cuInit(0);
  CUcontext contexts[2];
  for (CUcontext& context : contexts) cuCtxCreate(&context, nullptr, 0, 0);
  CUmodule module = nullptr;
  CUfunction kernel = nullptr;
  cuModuleLoadData(&module, ".version 8.0\n.visible .entry spin_ns(.param .u64 n) { ret; }");
  EXPECT_EQ(cuModuleGetFunction(&kernel, module, "spin"), CUDA_ERROR_NOT_FOUND);
  ASSERT_EQ(cuModuleGetFunction(&kernel, module, "spin_ns"), CUDA_SUCCESS);
  for (Nanos length : {head_start, 5 * us}) {
    cuCtxSetCurrent(contexts[length != head_start]);
    void* arguments[] = {&length};
    cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, nullptr, arguments, nullptr);
  }
  const auto kernels = finished_kernels();
  ASSERT_EQ(kernels.size(), 2);
  EXPECT_STREQ(kernels[1].name, "spin_ns");
  EXPECT_NE(kernels[0].contextId, kernels[1].contextId);
  EXPECT_EQ(gap(kernels[0], kernels[1]), 0);
}

SIM_TEST(Driver, LookUpGivesTheNewestFormOfAFunction, "") {
  void* found = nullptr;
  cuGetProcAddress("cuMemAlloc", &found, 13000, 0, nullptr);
  EXPECT_EQ(found, reinterpret_cast<void*>(cuMemAlloc_v2));
  cuGetProcAddress("cuCtxSynchronize", &found, 12080, 0, nullptr);
  EXPECT_EQ(found, reinterpret_cast<void*>(cuCtxSynchronize));
  cuGetProcAddress("cuNothing", &found, 13000, 0, nullptr);
  EXPECT_EQ(found, nullptr);
}

SIM_TEST(Driver, VisibleDevicesKeepTheirOwnUuids, "devices=4") {
  setenv("CUDA_VISIBLE_DEVICES", "3,1,9,0", 1);
  int count = 0;
  cudaGetDeviceCount(&count);
  ASSERT_EQ(count, 2);
  for (const int ordinal : {0, 1}) {
    cudaDeviceProp properties;
    cudaGetDeviceProperties(&properties, ordinal);
    EXPECT_EQ(properties.uuid.bytes[15], ordinal == 0 ? 3 : 1);
  }
}

}  // namespace
}  // namespace kernscope::sim
