// `workload NAME [NUMBER]` runs one of these small CUDA programs.

#include <cuda_profiler_api.h>
#include <nvtx3/nvToolsExtCudaRt.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <string_view>
#include <thread>
#include <vector>

#include "spin.cuh"

__global__ void nothing() {}

__global__ void touch(char* bytes, size_t count) {
  for (size_t index = threadIdx.x; index < count; index += blockDim.x) ++bytes[index];
}

namespace {

long number = 0;

template <int tag = 0>
void launch_and_wait(int count) {
  for (int launch = 0; launch < count; ++launch) spin<tag><<<1, 1>>>(20 * us);
  CHECK(cudaDeviceSynchronize());
}

void basic() {
  std::vector<char> pageable(1 << 20);
  char *device = nullptr, *pinned = nullptr;
  CHECK(cudaMalloc(&device, 1 << 20));
  CHECK(cudaHostAlloc(&pinned, 4096, cudaHostAllocDefault));
  CHECK(cudaMemcpy(device, pageable.data(), 1 << 20, cudaMemcpyHostToDevice));
  CHECK(cudaMemset(device, 0, 8192));
  nvtxRangePushA("compute");
  for (int blocks = 1; blocks <= 5; ++blocks) spin<<<dim3(blocks, 2), dim3(32, 4), 256>>>(2 * ms);
  CHECK(cudaDeviceSynchronize());
  nvtxRangePop();
  CHECK(cudaMemcpy(pinned, device, 4096, cudaMemcpyDeviceToHost));
  CHECK(cudaFree(device));
  std::printf("%p\n", static_cast<void*>(device));
}

void streams() {
  cudaStream_t first = nullptr, second = nullptr;
  cudaEvent_t start = nullptr, stop = nullptr;
  CHECK(cudaStreamCreate(&first));
  CHECK(cudaStreamCreateWithFlags(&second, cudaStreamNonBlocking));
  nvtxNameCudaStreamA(first, "producer");
  nvtxNameCudaStreamW(second, L"consumer");
  nvtxNameCudaStreamA(reinterpret_cast<cudaStream_t>(0xbad0), "no such stream");
  CHECK(cudaEventCreate(&start));
  CHECK(cudaEventCreate(&stop));
  CHECK(cudaEventRecord(start, first));
  spin<1><<<1, 1, 0, first>>>(ms);
  CHECK(cudaEventRecord(stop, first));
  CHECK(cudaStreamWaitEvent(second, stop));
  spin<2><<<1, 1, 0, second>>>(ms);
  CHECK(cudaStreamSynchronize(second));
  CHECK(cudaEventQuery(stop));
  float elapsed = 0;
  CHECK(cudaEventElapsedTime(&elapsed, start, stop));
  std::printf("%ld|%ld", reinterpret_cast<long>(start), reinterpret_cast<long>(stop));
}

// A new stream often gets the handle of the last one.
void short_lived_streams() {
  for (int round = 0; round < 20; ++round) {
    cudaStream_t stream = nullptr;
    CHECK(cudaStreamCreate(&stream));
    spin<<<1, 1, 0, stream>>>(us);
    CHECK(cudaStreamSynchronize(stream));
    CHECK(cudaStreamDestroy(stream));
  }
}

void graph() {
  cudaStream_t stream = nullptr, side = nullptr;
  cudaEvent_t fork = nullptr, join = nullptr;
  char* device = nullptr;
  CHECK(cudaMalloc(&device, 4096));
  CHECK(cudaStreamCreate(&stream));
  CHECK(cudaStreamCreate(&side));
  CHECK(cudaEventCreate(&fork));
  CHECK(cudaEventCreate(&join));
  CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  spin<1><<<1, 1, 0, stream>>>(20 * us);
  CHECK(cudaEventRecord(fork, stream));
  CHECK(cudaStreamWaitEvent(side, fork));
  spin<2><<<1, 1, 0, side>>>(20 * us);
  CHECK(cudaEventRecord(join, side));
  CHECK(cudaStreamWaitEvent(stream, join));
  cudaGraph_t captured = nullptr;
  CHECK(cudaStreamEndCapture(stream, &captured));
  cudaGraphExec_t executable = nullptr;
  CHECK(cudaGraphInstantiate(&executable, captured));
  for (int replay = 0; replay < 10; ++replay) CHECK(cudaGraphLaunch(executable, stream));
  spin<3><<<1, 1, 0, side>>>(20 * us);
  CHECK(cudaDeviceSynchronize());
}

void threads() {
  std::vector<std::jthread> crowd;
  for (long index = 0; index < number; ++index) {
    crowd.emplace_back([] {
      cudaStream_t stream = nullptr;
      CHECK(cudaStreamCreate(&stream));
      for (int launch = 0; launch < 50; ++launch) spin<<<1, 1, 0, stream>>>(5 * us);
      CHECK(cudaStreamSynchronize(stream));
    });
  }
}

void peers() {
  int count = 0;
  CHECK(cudaGetDeviceCount(&count));
  if (count < 2) std::exit(77);
  char* memory[2] = {};
  for (int device = 0; device < 2; ++device) {
    int reachable = 0;
    CHECK(cudaDeviceCanAccessPeer(&reachable, device, 1 - device));
    if (reachable == 0) std::exit(77);
    CHECK(cudaSetDevice(device));
    CHECK(cudaDeviceEnablePeerAccess(1 - device, 0));
    CHECK(cudaMalloc(&memory[device], 65536));
    launch_and_wait(device + 1);
  }
  CHECK(cudaMemcpyPeer(memory[0], 0, memory[1], 1, 65536));
  CHECK(cudaDeviceSynchronize());
}

void managed() {
  constexpr size_t bytes = 4 << 20;
  char* memory = nullptr;
  CHECK(cudaMallocManaged(&memory, bytes));
  for (size_t index = 0; index < bytes; ++index) memory[index] = 1;
  touch<<<1, 256>>>(memory, bytes);
  CHECK(cudaDeviceSynchronize());
}

void failed_launch() {
  launch_and_wait(1);
  spin<<<1, 100000>>>(us);
  if (cudaGetLastError() == cudaSuccess) std::exit(3);
}

void reset() {
  launch_and_wait<1>(3);
  CHECK(cudaDeviceReset());
  launch_and_wait<2>(4);
}

void in_child(void (*work)()) {
  if (fork() == 0) work();
  int status = 0;
  if (wait(&status) < 0 || status != 0) std::exit(3);
}

// Each way for a process to end, but for a signal.
void children() {
  in_child([] { launch_and_wait<1>(1), std::exit(0); });
  in_child([] { launch_and_wait<2>(2), _exit(0); });
  in_child([] {
    launch_and_wait<3>(3);
    execl("/proc/self/exe", "workload", "few", "4", nullptr);
  });
  launch_and_wait<5>(5);
  // Like a data loader's worker: forked once CUDA runs, and unable to use it.
  in_child([] { nvtxRangePushA("worker"), nvtxRangePop(), std::exit(0); });
  launch_and_wait<6>(6);
}

// Spins 2 and 4 are in the windows. Spin 1 is launched before, and still runs in the first.
void windows() {
  spin<1><<<1, 1>>>(5 * ms);
  nvtxRangePushA("whole run");
  CHECK(cudaProfilerStart());
  nvtxRangePushA("step");
  spin<2><<<1, 1>>>(ms);
  nvtxRangePop();
  CHECK(cudaProfilerStop());
  launch_and_wait<3>(1);
  CHECK(cudaProfilerStart());
  CHECK(cudaProfilerStart());
  const nvtxRangeId_t range = nvtxRangeStartA("step");
  launch_and_wait<4>(2);
  nvtxRangeEnd(range);
  nvtxRangePop();
}

// Prints "tick N" every tenth launch, for `number` milliseconds.
void steady() {
  const auto end = std::chrono::steady_clock::now() + std::chrono::milliseconds(number);
  for (long launches = 1; std::chrono::steady_clock::now() < end; ++launches) {
    spin<<<1, 1>>>(ms);
    CHECK(cudaDeviceSynchronize());
    usleep(1000);
    if (launches % 10 == 0) std::printf("tick %ld\n", launches), std::fflush(stdout);
  }
  std::puts("done");
}

void flood() {
  for (long launch = 0; launch < number; ++launch) nothing<<<1 + launch % 1000, 32>>>();
  CHECK(cudaDeviceSynchronize());
}

// 1.6 million launches a second, if the machine can.
void paced_flood() {
  auto next = std::chrono::steady_clock::now();
  for (long launch = 0; launch < number; ++launch) {
    if (launch % 1600 == 0) std::this_thread::sleep_until(next += std::chrono::milliseconds(1));
    nothing<<<1 + launch % 1000, 32>>>();
  }
  CHECK(cudaDeviceSynchronize());
}

const struct {
  std::string_view name;
  void (*run)();
} programs[] = {
    {"basic", basic},
    {"streams", streams},
    {"short-lived-streams", short_lived_streams},
    {"graph", graph},
    {"threads", threads},
    {"peers", peers},
    {"managed", managed},
    {"failed-launch", failed_launch},
    {"reset", reset},
    {"children", children},
    {"windows", windows},
    {"steady", steady},
    {"flood", flood},
    {"paced-flood", paced_flood},
    {"few", [] { launch_and_wait(static_cast<int>(number)); }},
    {"unawaited", [] { launch_and_wait(1), spin<1><<<1, 1>>>(3000 * ms); }},
    {"unawaited-reset",
     [] { launch_and_wait(100), spin<1><<<1, 1>>>(300 * ms), cudaDeviceReset(); }},
    {"interrupted", [] { launch_and_wait(5), spin<1><<<1, 1>>>(300 * ms), raise(SIGINT); }},
    {"long-after-warm-up",
     [] { launch_and_wait(1), spin<1><<<1, 1>>>(3500 * ms), cudaDeviceSynchronize(); }},
    {"dies-in-range", [] { nvtxRangePushA("step"), launch_and_wait<1>(1); }},
    {"killed", [] { launch_and_wait(5), raise(SIGKILL); }},
};

}  // namespace

int main(int count, char** arguments) {
  number = count > 2 ? std::atol(arguments[2]) : 0;
  for (const auto& program : programs) {
    if (count > 1 && program.name == arguments[1]) return program.run(), 0;
  }
  std::fputs("no such workload\n", stderr);
  return 64;
}
