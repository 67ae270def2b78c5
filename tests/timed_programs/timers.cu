// timers CASE: uses libkernscope.so round kernels of known length, and prints what it measured as
// lines of "KEY NUMBER". Unless a case is about waiting, it has no sync of its own.
#include <cuda.h>
#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <kernscope/kernscope.hpp>
#include <map>
#include <stdexcept>
#include <thread>

#include "programs/spin.cuh"

namespace {

using kernscope::Timer;

template <typename Number>
void print(const std::string& key, Number value) {
  std::printf("%s %.17g\n", key.c_str(), static_cast<double>(value));
}

void print_rows() {
  for (const kernscope::TimerRow& row : kernscope::timer_rows()) {
    const std::string name = row.name;
    for (const auto& [key, value] : {std::pair{".depth", row.depth},
                                     {".calls", row.calls},
                                     {".gpu_calls", row.gpu_calls},
                                     {".late", row.late_calls},
                                     {".captured", row.captured_calls},
                                     {".pool_full", row.pool_full_calls},
                                     {".too_fast", row.too_fast_calls},
                                     {".lost", row.lost_calls}}) {
      print(name + key, value);
    }
    print(name + ".gpu", row.gpu_ns);
    print(name + ".min", row.gpu_min_ns);
    print(name + ".bytes_per_second", row.bytes_per_second);
  }
}

void work(unsigned long long ns, cudaStream_t stream = nullptr) {
  spin<<<1, 1, 0, stream>>>(ns);
}

void timed(const char* name, unsigned long long ns, cudaStream_t stream = nullptr) {
  const Timer timer{name, stream};
  work(ns, stream);
}

// Starts CUDA and loads the kernel.
void warm_up() {
  work(0);
  CHECK(cudaDeviceSynchronize());
}

cudaStream_t new_stream(unsigned flags = cudaStreamNonBlocking) {
  cudaStream_t stream = nullptr;
  CHECK(cudaStreamCreateWithFlags(&stream, flags));
  return stream;
}

// The first kernel keeps the GPU busy while the rest is enqueued, so no host delay gets in.
void phases() {
  warm_up();
  work(400 * ms);
  for (int step = 0; step < 5; ++step) {
    const Timer whole{"step#" + std::to_string(step)};
    timed("long", 8 * ms);
    const Timer timer{"short"};
    kernscope::note("bytes", 4'000'000);
    work(2 * ms);
  }
  print("waited", cudaStreamQuery(nullptr) == cudaSuccess);
}

void streams() {
  warm_up();
  const cudaStream_t first = new_stream(), second = new_stream();
  for (const cudaStream_t stream : {first, second, cudaStreamPerThread}) work(300 * ms, stream);
  timed("first", 30 * ms, first);
  timed("per_thread", 20 * ms, cudaStreamPerThread);
  Timer timer{"second", second};
  work(10 * ms, second);
  print("asked", timer.gpu_ns());
}

void threads() {
  warm_up();
  std::vector<std::thread> workers;
  for (int index = 0; index < 8; ++index) {
    workers.emplace_back([] {
      for (int round = 0; round < 50; ++round) timed("worker", 100 * us);
    });
  }
  for (std::thread& worker : workers) worker.join();
}

// With a default stream each, another thread's long kernel must not get into the timer.
void beside_thread() {
  warm_up();
  work(300 * ms);
  const Timer timer{"own"};
  work(10 * ms);
  std::thread([] { work(600 * ms); }).join();
}

void devices() {
  for (const int device : {1, 0}) {
    if (cudaSetDevice(device) != cudaSuccess) std::exit(77);
    warm_up();
  }
  const cudaStream_t stream = new_stream();
  work(300 * ms, stream);
  CHECK(cudaSetDevice(1));
  work(300 * ms);
  timed("on_1", 20 * ms);
  const Timer timer{"on_0", stream};
  CHECK(cudaSetDevice(0));
  work(10 * ms, stream);
  CHECK(cudaSetDevice(1));
}

// Each context is destroyed with a timer unread, and the next may get its handle.
void contexts() {
  warm_up();
  void* driver = dlopen("libcuda.so.1", RTLD_LAZY);
  const auto create = reinterpret_cast<decltype(&cuCtxCreate)>(dlsym(driver, "cuCtxCreate_v4"));
  const auto destroy = reinterpret_cast<decltype(&cuCtxDestroy)>(dlsym(driver, "cuCtxDestroy_v2"));
  timed("primary", 1 * ms);
  for (int round = 0; round < 3; ++round) {
    CUcontext context = nullptr;
    if (create(&context, nullptr, 0, 0) != CUDA_SUCCESS) std::exit(2);
    timed("read", 1 * ms);
    kernscope::wait_for_timers();
    timed("unread", 1 * ms);
    destroy(context);
  }
}

void reset() {
  warm_up();
  timed("read", 5 * ms);
  kernscope::wait_for_timers();
  {
    const Timer across{"across", new_stream()};
    timed("unread", 5 * ms);
    CHECK(cudaDeviceReset());
  }
  warm_up();
  timed("after", 5 * ms);
}

void capture() {
  warm_up();
  const cudaStream_t stream = new_stream(cudaStreamDefault), other = new_stream();
  timed("before", 1 * ms, other);
  cudaGraph_t graph = nullptr;
  Timer into{"into", stream};
  CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  into.stop();
  timed("inside", 1 * ms, stream);
  Timer{"legacy", cudaStreamLegacy}.stop();
  std::thread([&] {
    timed("beside", 1 * ms, other);
    kernscope::wait_for_timers();
  }).join();
  CHECK(cudaStreamEndCapture(stream, &graph));
  size_t nodes = 0;
  CHECK(cudaGraphGetNodes(graph, nullptr, &nodes));
  print("nodes", nodes);
}

void last_error() {
  warm_up();
  const cudaError_t error = cudaSetDevice(1000);
  Timer{"empty"}.gpu_ns();
  print("kept", error != cudaSuccess && cudaGetLastError() == error);
}

// Open timers hold their events, so these fill the pool without filling the GPU's queue.
void full_pool() {
  warm_up();
  std::vector<kernscope_timer*> open(4100);
  for (kernscope_timer*& timer : open) timer = kernscope_timer_begin("open", nullptr);
  for (kernscope_timer* timer : open) kernscope_timer_release(timer);
  long measured = 0, skipped = 0;
  for (const kernscope::TimerRow& row : kernscope::timer_rows()) {
    measured += row.gpu_calls;
    skipped += row.pool_full_calls;
  }
  print("measured", measured);
  print("skipped", skipped);
  for (int round = 0; round < 5000; ++round) {
    Timer{"recycled"}.stop();
    if (round % 100 == 0) CHECK(cudaDeviceSynchronize());
  }
}

void forked() {
  warm_up();
  timed("parent", 20 * ms);
  if (fork() == 0) {
    Timer{"child"}.gpu_ns();
    kernscope::print_timers();
    _exit(0);
  }
  int status = -1;
  wait(&status);
  print("child_status", status);
}

void at_exit() {
  static const Timer outlives_cuda{"static"};
  warm_up();
  work(300 * ms);
  timed("last", 50 * ms);
  std::exit(0);
}

// The program's own stopwatch is sound, since asking for the GPU time waits.
void stopwatch() {
  warm_up();
  for (int round = 0; round < 20; ++round) {
    const auto start = std::chrono::steady_clock::now();
    Timer timer{"asked"};
    work(2 * ms);
    timer.gpu_ns();
    print("stopwatch", (std::chrono::steady_clock::now() - start).count());
  }
}

void print_result(const std::string& name, const kernscope::BenchResult& result) {
  print(name + ".gpu", result.gpu.median_ns);
  print(name + ".host", result.host.median_ns);
  print(name + ".held", result.held);
  print(name + ".no_work", result.no_work);
  print(name + ".samples", result.samples);
  print(name + ".launch_bound", result.launch_bound);
  print(name + ".bytes_per_second", result.bytes_per_second);
  print(name + ".share", result.share_of_peak);
}

constexpr kernscope::BenchOptions quick{.min_seconds = 0.05, .max_seconds = 3};

void bench() {
  const auto slow_host = [] {
    usleep(2000);
    work(200 * us);
    kernscope::note("bytes", 1'600'000);
  };
  print_result("held", kernscope::bench("held", slow_host, quick));
  kernscope::BenchOptions options = quick;
  options.with_latency = 1;
  print_result("unheld", kernscope::bench("unheld", slow_host, options));
  print_result("waits", kernscope::bench("waits", warm_up, quick));
  const auto sized = kernscope::bench(
      "sized", {1000, 5'000'000}, [](int64_t ns) { work(ns); }, quick);
  print_result("small", sized[0]);
  print_result("large", sized[1]);
}

void bench_cold() {
  kernscope::BenchOptions options = quick;
  options.cold_l2 = 1;
  options.stream = new_stream();
  const auto stream = static_cast<cudaStream_t>(options.stream);
  print_result("cold", kernscope::bench(
                           "cold", [&] { work(1 * ms, stream); }, options));
}

void other_stream() {
  warm_up();
  const cudaStream_t stream = new_stream();
  const auto elsewhere = [&] {
    kernscope::note("bytes", 1e14);
    work(us, stream);
  };
  print_result("other", kernscope::bench("other", elsewhere, quick));
  {
    const Timer timer{"elsewhere"};
    elsewhere();
  }
  kernscope::print_timers();
  CHECK(cudaDeviceSynchronize());
}

void bench_faults() {
  int calls = 0;
  try {
    kernscope::bench("throws", [&] { ++calls < 6 ? work(us) : throw std::runtime_error(""); });
  } catch (const std::runtime_error&) {
    print("calls", calls);
  }
  CHECK(cudaDeviceSynchronize());
  print("bad", kernscope::bench("bad", warm_up, {.max_noise = -1}).status);
  const auto resets = [] {
    CHECK(cudaDeviceReset());
    warm_up();
  };
  print("reset", kernscope::bench("reset", resets).status);
  const cudaStream_t stream = new_stream();
  cudaGraph_t graph = nullptr;
  CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  print("capturing", kernscope::bench("capturing", warm_up, {.stream = stream}).status);
  CHECK(cudaStreamEndCapture(stream, &graph));
}

}  // namespace

int main(int count, char** arguments) {
  const std::map<std::string, void (*)()> cases{{"phases", phases},
                                                {"first_call", [] { timed("first", 500 * ms); }},
                                                {"streams", streams},
                                                {"threads", threads},
                                                {"beside_thread", beside_thread},
                                                {"devices", devices},
                                                {"contexts", contexts},
                                                {"reset", reset},
                                                {"capture", capture},
                                                {"last_error", last_error},
                                                {"full_pool", full_pool},
                                                {"fork", forked},
                                                {"exit", at_exit},
                                                {"stopwatch", stopwatch},
                                                {"bench", bench},
                                                {"bench_cold", bench_cold},
                                                {"other_stream", other_stream},
                                                {"bench_faults", bench_faults}};
  if (count != 2 || !cases.contains(arguments[1])) return 2;
  cases.at(arguments[1])();
  CHECK(cudaGetLastError());
  print_rows();
}
