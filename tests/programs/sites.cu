// Reads clocks and calls CUDA in the ways that programs do. Each read or call that is the user's is
// announced on standard output, with its line.
#include <dlfcn.h>
#include <nvtx3/nvToolsExt.h>
#include <omp.h>
#include <signal.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <map>
#include <random>
#include <string>
#include <thread>

#include "spin.cuh"

#define ANNOUNCE(what) (std::printf("%s|%d; ", what, __LINE__), std::fflush(stdout))

using std::chrono::steady_clock;

__global__ void plain_kernel(int) {}
static __global__ void static_kernel(float*) {}
extern "C" __global__ void c_kernel() {}

namespace demo {

std::atomic<long> sink;
char** arguments;

void launch() {
  spin<<<1, 1>>>(us);
}

void clocks() {
  timespec time;
  timeval day;
  ANNOUNCE("monotonic"), steady_clock::now();
  launch();
  ANNOUNCE("realtime"), std::chrono::system_clock::now();
  ANNOUNCE("monotonic"), clock_gettime(CLOCK_MONOTONIC, &time);
  ANNOUNCE("monotonic_raw"), clock_gettime(CLOCK_MONOTONIC_RAW, &time);
  ANNOUNCE("realtime"), gettimeofday(&day, nullptr);
  ANNOUNCE("realtime"), timespec_get(&time, TIME_UTC);
  ANNOUNCE("monotonic"), sink = static_cast<long>(omp_get_wtime());
  CHECK(cudaDeviceSynchronize());
}

struct Timer {
  __attribute__((noinline)) void stamp() { time = steady_clock::now(); }
  steady_clock::time_point time;
};

__attribute__((always_inline)) inline long now() {
  return steady_clock::now().time_since_epoch().count();
}

void wrapped() {
  Timer timer;
  ANNOUNCE("demo::Timer::stamp"), timer.stamp();
  ANNOUNCE("demo::now"), sink = now();
  launch();
  ANNOUNCE("demo::Timer::stamp"), timer.stamp();
  ANNOUNCE("demo::now"), sink = now();
  CHECK(cudaDeviceSynchronize());
}

void log_line() {
  sink = now();
}

struct ProgressBar {
  void update() { sink = steady_clock::now().time_since_epoch().count(); }
};

void no_timers() {
  launch();
  log_line();
  ProgressBar().update();
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable().wait_for(lock, std::chrono::milliseconds(1));
  std::this_thread::sleep_until(steady_clock::time_point());
  timespec time;
  clock_gettime(CLOCK_MONOTONIC_COARSE, &time);
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  std::thread([] { sink = now(); }).join();
  CHECK(cudaDeviceSynchronize());
}

void spin_loop() {
  for (int stretch = 0; stretch < 3; ++stretch) {
    if (stretch > 0) launch();
    if (stretch == 1) CHECK(cudaDeviceSynchronize());
    for (int read = 0; read < 100'000; ++read) {
      if (read == 50'000) sink = steady_clock::now().time_since_epoch().count();
      sink = now();
    }
  }
}

void timed_workers() {
  for (int round = 0; round < 20; ++round) {
    sink = now();
    std::thread([] { launch(), cudaDeviceSynchronize(); }).join();
    sink = now();
  }
}

void interrupted() {
  launch();
  signal(SIGALRM, [](int) { sink = now(); });
  itimerval often{{0, 50}, {0, 50}};
  setitimer(ITIMER_REAL, &often, nullptr);
  for (int round = 0; round < 20'000; ++round) {
    nvtxRangePushA("round");
    sink = now();
    launch();
    nvtxRangePop();
  }
  often = {};
  setitimer(ITIMER_REAL, &often, nullptr);
  CHECK(cudaDeviceSynchronize());
}

// The size of its frame changes from call to call.
__attribute__((noinline)) void wait_below(std::size_t bytes) {
  static_cast<volatile char*>(alloca(bytes))[0] = 0;
  ANNOUNCE("cudaDeviceSynchronize"), sink = cudaDeviceSynchronize();
}

void calls() {
  float *memory = nullptr, value = 0;
  cudaEvent_t event;
  ANNOUNCE("cudaMalloc"), cudaMalloc(&memory, sizeof value);
  ANNOUNCE("cudaEventCreate"), cudaEventCreate(&event);
  for (std::size_t round = 1; round <= 3; ++round) {
    ANNOUNCE("cudaLaunchKernel"), plain_kernel<<<1, 1>>>(1);
    ANNOUNCE("cudaLaunchKernel"), plain_kernel<<<1, 1>>>(2);
    ANNOUNCE("cudaLaunchKernel"), static_kernel<<<1, 1>>>(memory);
    ANNOUNCE("cudaLaunchKernel"), c_kernel<<<1, 1>>>();
    ANNOUNCE("cudaLaunchKernel"), spin<1><<<1, 1>>>(us);
    ANNOUNCE("cudaEventRecord"), cudaEventRecord(event);
    ANNOUNCE("cudaMemcpy"), cudaMemcpy(&value, memory, sizeof value, cudaMemcpyDeviceToHost);
    wait_below(round * 1000);
  }
  ANNOUNCE("cudaFree"), sink = cudaFree(memory);
}

// These sites share a frame and a kernel, and none tells which comes next.
void shuffled() {
  Timer timer;
  std::minstd_rand random(7);
  for (int round = 0; round < 3000; ++round) {
    const auto choice = random() % 4;
    if (choice == 0) ANNOUNCE("read"), timer.stamp(), sink = 1;
    if (choice == 1) ANNOUNCE("read"), timer.stamp(), sink = 2;
    if (random() % 2 == 0) {
      ANNOUNCE("call"), plain_kernel<<<1, 1>>>(1), sink = 3;
    } else {
      ANNOUNCE("call"), plain_kernel<<<1, 1>>>(2), sink = 4;
    }
  }
  CHECK(cudaDeviceSynchronize());
}

// Prints what it has read: after each launch four reads, with pauses of up to 0.2 ms.
void bursts() {
  std::minstd_rand random(7);
  for (int round = 0; round < 300; ++round) {
    launch();
    for (int read = 0; read < 4; ++read) {
      std::printf("%ld ", now());
      for (long spin = 1 << random() % 16; spin > 0; --spin) ++sink;
    }
  }
  CHECK(cudaDeviceSynchronize());
}

void forked_plugin() {
  sink = now();
  if (fork() == 0) {
    void* plugin = dlopen(arguments[2], RTLD_NOW);
    reinterpret_cast<void (*)()>(dlsym(plugin, "wait_for_device"))();
    dlclose(plugin);
    _exit(0);
  }
  wait(nullptr);
}

void phases() {
  nvtxRangePushA("before CUDA");
  nvtxRangePop();
  cudaStream_t stream;
  CHECK(cudaStreamCreate(&stream));
  nvtxRangePushA("outer");
  spin<<<1, 1>>>(20 * ms);
  nvtxRangePushA("inner");
  spin<<<1, 1>>>(20 * ms);
  nvtxRangePop();
  nvtxRangePop();

  cudaGraph_t graph;
  CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  nvtxRangePushA("captured");
  spin<<<1, 1, 0, stream>>>(us);
  nvtxRangePop();
  CHECK(cudaStreamEndCapture(stream, &graph));
  CHECK(cudaDeviceSynchronize());
}

// The nanoseconds that a read takes in a loop: the best of many rounds.
template <typename Read>
double cost_of(Read read_clock) {
  constexpr int reads = 2000;
  std::chrono::duration<double, std::nano> best = std::chrono::seconds(1);
  for (int round = 0; round < 200; ++round) {
    const auto start = steady_clock::now();
    for (int read = 1; read < reads; ++read) read_clock();
    best = std::min<decltype(best)>(best, steady_clock::now() - start);
  }
  return best.count() / reads;
}

void read_cost() {
  launch();
  timeval day;
  const double steady = cost_of([] { steady_clock::now(); });
  std::printf("ns: %.1f %.1f\n", steady, cost_of([&] { gettimeofday(&day, nullptr); }));
  CHECK(cudaDeviceSynchronize());
}

}  // namespace demo

int main(int count, char** arguments) {
  using namespace demo;
  const std::map<std::string, void (*)()> cases{{"clocks", clocks},
                                                {"wrapped", wrapped},
                                                {"no-timers", no_timers},
                                                {"spin-loop", spin_loop},
                                                {"timed-workers", timed_workers},
                                                {"interrupted", interrupted},
                                                {"calls", calls},
                                                {"shuffled", shuffled},
                                                {"bursts", bursts},
                                                {"forked-plugin", forked_plugin},
                                                {"phases", phases},
                                                {"read-cost", read_cost},
                                                {"no-cuda", [] { sink = now(); }}};
  demo::arguments = arguments;
  if (count < 2 || !cases.contains(arguments[1])) return 2;
  cases.at(arguments[1])();
}
