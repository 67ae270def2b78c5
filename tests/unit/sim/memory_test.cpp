// What happens to bytes, to bad calls and to captured work.
#include <algorithm>
#include <thread>

#include "harness.hpp"

extern "C" void kernscopeSimulateNextKernel(void (*run)(void*), void* context);

namespace kernscope::sim {
namespace {

SIM_TEST(Memory, CopiesHostFunctionsAndKernelBodiesRunInStreamOrder, "") {
  char *host = pinned_memory(megabyte), *device = device_memory(megabyte);
  cudaStream_t stream = new_stream();
  spin(10 * ms, stream);
  cudaMemsetAsync(device, 3, megabyte, stream);
  cudaMemcpyAsync(host, device, megabyte, cudaMemcpyDeviceToHost, stream);
  cudaLaunchHostFunc(
      stream, [](void* bytes) { *static_cast<char*>(bytes) += 4; }, host);
  cudaMemcpyAsync(device, host, 1, cudaMemcpyHostToDevice, stream);
  kernscopeSimulateNextKernel([](void* bytes) { *static_cast<char*>(bytes) *= 5; }, device);
  spin(0, stream);
  spin(0, stream);
  cudaMemcpyAsync(host, device, megabyte, cudaMemcpyDeviceToHost, stream);
  cudaStreamSynchronize(stream);
  EXPECT_EQ(host[0], (3 + 4) * 5);
  EXPECT_EQ(std::count(host, host + megabyte, 3), megabyte - 1);
}

SIM_TEST(Memory, OnlyLargeCopiesAreHollow, "hollow-copies") {
  char *host = pinned_memory(megabyte), *device = device_memory(megabyte);
  std::fill_n(host, megabyte, 1);
  cudaMemset(device, 2, 4);
  cudaMemcpy(host, device, 2, cudaMemcpyDeviceToHost);
  cudaMemcpy(host, device, megabyte, cudaMemcpyDeviceToHost);
  EXPECT_EQ(std::count(host, host + megabyte, 1), megabyte - 2);
}

SIM_TEST(Memory, RowsKeepTheirPitchAndPeersGetARecord, "") {
  start_recording();
  char* first = device_memory(8);
  cudaSetDevice(1);
  char* second = device_memory(8);
  cudaMemset(second, '.', 8);
  cudaMemcpy2D(second, 4, "abcd", 2, 2, 2, cudaMemcpyHostToDevice);
  cudaMemset2D(second + 3, 4, '|', 1, 2);
  cudaMemcpyPeer(first, 0, second, 1, 8);
  char text[9] = {};
  cudaMemcpy(text, first, 8, cudaMemcpyDeviceToHost);
  EXPECT_STREQ(text, "ab.|cd.|");
  const auto peer = flushed<CUpti_ActivityMemcpyPtoP4>(CUPTI_ACTIVITY_KIND_MEMCPY2).at(0);
  EXPECT_EQ(peer.srcDeviceId, 1);
  EXPECT_EQ(peer.dstDeviceId, 0);
  EXPECT_EQ(peer.bytes, 8);
}

SIM_TEST(Memory, ManagedMemoryMigratesOnceAndSlowsItsKernel, "") {
  void* managed = nullptr;
  cudaMallocManaged(&managed, megabyte);
  CUpti_ActivityUnifiedMemoryCounterConfig counter{
      .kind = CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_HTOD, .enable = 1};
  cuptiActivityConfigureUnifiedMemoryCounter(&counter, 1);
  start_recording({CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER});
  spin(10 * us, nullptr, 1, static_cast<char*>(managed) + 100);
  spin(10 * us, nullptr, 1, managed);
  cudaMemPrefetchAsync(managed, megabyte, {cudaMemLocationTypeHost, 0}, 0);
  cudaMemPrefetchAsync(managed, megabyte, {cudaMemLocationTypeDevice, 0}, 0);
  spin(10 * us, nullptr, 1, managed);
  const auto kernels = finished_kernels();
  EXPECT_EQ(duration(kernels.at(0)), 10 * us + 20 * us + megabyte / 2);
  EXPECT_EQ(duration(kernels.at(1)), 10 * us);
  EXPECT_EQ(duration(kernels.at(2)), 10 * us);
  const auto moves =
      flushed<CUpti_ActivityUnifiedMemoryCounter3>(CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER);
  ASSERT_EQ(moves.size(), 2);
  EXPECT_EQ(moves[0].value + moves[1].value, 2 * megabyte);
}

SIM_TEST(Errors, BadCallsFailAndLeaveTheLastError, "") {
  start_recording();
  char* device = device_memory(8);
  char host[16];
  void* huge = nullptr;
  cudaStream_t gone = new_stream();
  cudaStreamDestroy(gone);
  EXPECT_EQ(cudaMemcpy(host, device, 9, cudaMemcpyDeviceToHost), cudaErrorInvalidValue);
  EXPECT_EQ(cudaMemcpy(host, device, 8, cudaMemcpyHostToDevice), cudaErrorInvalidValue);
  EXPECT_EQ(cudaFree(device + 1), cudaErrorInvalidValue);
  EXPECT_EQ(cudaMalloc(&huge, std::size_t{1} << 40), cudaErrorMemoryAllocation);
  EXPECT_EQ(spin(0, gone), cudaErrorInvalidResourceHandle);
  EXPECT_NE(spin(0, nullptr, 0), cudaSuccess);
  EXPECT_EQ(cudaSetDevice(2), cudaErrorInvalidDevice);
  EXPECT_TRUE(finished_kernels().empty());
  EXPECT_STREQ(cudaGetErrorName(cudaPeekAtLastError()), "cudaErrorInvalidDevice");
  EXPECT_EQ(cudaGetLastError(), cudaErrorInvalidDevice);
  EXPECT_EQ(cudaGetLastError(), cudaSuccess);
}

SIM_TEST(Graphs, NodesFollowTheCapturedOrderAndShareTheLaunchId, "") {
  start_recording();
  cudaStream_t origin = new_stream(), side = new_stream();
  int runs = 0;
  cudaStreamBeginCapture(origin, cudaStreamCaptureModeGlobal);
  kernscopeSimulateNextKernel([](void* count) { ++*static_cast<int*>(count); }, &runs);
  spin(10 * us, origin);
  cudaStreamWaitEvent(side, recorded_event(origin));
  spin(20 * us, origin);
  spin(50 * us, side);
  cudaStreamWaitEvent(origin, recorded_event(side));
  spin(10 * us, origin);
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t executable = nullptr;
  ASSERT_EQ(cudaStreamEndCapture(origin, &graph), cudaSuccess);
  cudaGraphInstantiate(&executable, graph);
  cudaGraphDestroy(graph);
  EXPECT_EQ(runs, 0);
  cudaGraphLaunch(executable, origin);
  cudaGraphLaunch(executable, origin);
  const auto kernels = finished_kernels();
  ASSERT_EQ(kernels.size(), 8);
  EXPECT_EQ(runs, 2);
  EXPECT_EQ(kernels[1].start, kernels[2].start);
  EXPECT_EQ(kernels[3].end - kernels[0].start, (10 + 50 + 10) * us + 2 * 500);
  EXPECT_EQ(kernels[0].correlationId, kernels[3].correlationId);
  EXPECT_EQ(kernels[4].correlationId, kernels[3].correlationId + 1);
  EXPECT_NE(kernels[0].graphId, 0);
  EXPECT_NE(kernels[0].graphNodeId, kernels[1].graphNodeId);
  EXPECT_EQ(kernels[0].graphNodeId, kernels[4].graphNodeId);
}

SIM_TEST(Graphs, UnsafeCallsSpoilACapture, "") {
  cudaStream_t stream = new_stream(cudaStreamDefault);
  cudaEvent_t earlier = recorded_event();
  const auto query_in_mode = [&](cudaStreamCaptureMode mode) {
    cudaError_t result = cudaSuccess;
    std::thread([&] {
      cudaThreadExchangeStreamCaptureMode(&mode);
      result = cudaEventQuery(earlier);
    }).join();
    return result;
  };
  cudaGraph_t graph = nullptr;
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  EXPECT_EQ(query_in_mode(cudaStreamCaptureModeRelaxed), cudaSuccess);
  EXPECT_EQ(spin(0, stream), cudaSuccess);
  EXPECT_EQ(query_in_mode(cudaStreamCaptureModeGlobal), cudaErrorStreamCaptureUnsupported);
  EXPECT_EQ(spin(0), cudaErrorStreamCaptureImplicit);
  EXPECT_EQ(cudaEventQuery(recorded_event(stream)), cudaErrorCapturedEvent);
  EXPECT_EQ(cudaStreamEndCapture(stream, &graph), cudaErrorStreamCaptureInvalidated);
  EXPECT_EQ(spin(0), cudaSuccess);
}

}  // namespace
}  // namespace kernscope::sim
