// Programs that time themselves, rightly or wrongly. The tests find a line by the @name in its
// comment.

#include <sys/time.h>

#include <chrono>
#include <thread>

#include "gpu.cuh"

namespace scenario {
namespace {

using Clock = std::chrono::steady_clock;

void print(const char* name, Clock::duration time) {
  std::printf("%s: %.3f ms\n", name, std::chrono::duration<double, std::milli>(time).count());
}

void wrong_phase() {
  warm_up();
  Clock::duration model{}, loss{};
  for (int step = 0; step < 20; ++step) {
    if (is_fixed()) SYNC();
    const auto start = Clock::now();  // @phase-start
    spin<<<full_grid, threads>>>(4 * ms);
    if (is_fixed()) SYNC();
    const auto middle = Clock::now();  // @phase-middle
    spin<<<full_grid, threads>>>(100 * us);
    READ_BACK();  // @phase-read
    if (is_fixed()) SYNC();
    const auto end = Clock::now();  // @phase-end
    model += middle - start;
    loss += end - middle;
  }
  print("model", model);
  print("loss", loss);
}

// The next three are wrong-phase again, with the clock wrapped in the usual ways.

[[gnu::noinline]] double now() {
  timeval time{};
  gettimeofday(&time, nullptr);
  return static_cast<double>(time.tv_sec) * 1e3 + static_cast<double>(time.tv_usec) / 1e3;
}

void by_function() {
  warm_up();
  double model = 0, loss = 0;
  for (int step = 0; step < 20; ++step) {
    const double start = now();  // @function-start
    spin<<<full_grid, threads>>>(4 * ms);
    const double middle = now();  // @function-middle
    spin<<<full_grid, threads>>>(100 * us);
    READ_BACK();
    loss += now() - middle;  // @function-end
    model += middle - start;
  }
  std::printf("model: %.3f ms\nloss: %.3f ms\n", model, loss);
}

class Timer {
 public:
  void start() { started_ = Clock::now(); }
  void stop() { total_ += Clock::now() - started_; }
  Clock::duration total() const { return total_; }

 private:
  Clock::time_point started_;
  Clock::duration total_{};
};

void by_class() {
  warm_up();
  Timer model, loss;
  for (int step = 0; step < 20; ++step) {
    model.start();  // @class-model-start
    spin<<<full_grid, threads>>>(4 * ms);
    model.stop();  // @class-model-stop
    loss.start();  // @class-loss-start
    spin<<<full_grid, threads>>>(100 * us);
    READ_BACK();
    loss.stop();  // @class-loss-stop
  }
  print("model", model.total());
  print("loss", loss.total());
}

#define TIMED(total, ...)            \
  do {                               \
    const auto start = Clock::now(); \
    __VA_ARGS__;                     \
    (total) += Clock::now() - start; \
  } while (false)

void by_macro() {
  warm_up();
  Clock::duration model{}, loss{};
  for (int step = 0; step < 20; ++step) {
    TIMED(model, spin<<<full_grid, threads>>>(4 * ms));                // @macro-model
    TIMED(loss, spin<<<full_grid, threads>>>(100 * us); READ_BACK());  // @macro-loss
  }
  print("model", model);
  print("loss", loss);
}

void bogus_speedup() {
  warm_up();
  const auto old_start = Clock::now();  // @old-start
  // Each outlasts its launch on a slow host too, so the GPU sets the pace.
  for (int step = 0; step < 40; ++step) spin<<<full_grid, threads>>>(100 * us);
  SYNC();
  const auto old_time = Clock::now() - old_start;  // @old-stop
  const auto new_start = Clock::now();             // @new-start
  spin<<<full_grid, threads>>>(ms);
  const auto new_time = Clock::now() - new_start;  // @new-stop
  std::printf("%ld times as fast\n", old_time / new_time);
  SYNC();
}

void late_victim() {
  warm_up();
  for (int step = 0; step < 50; ++step) spin<<<full_grid, threads>>>(2600 * us);
  if (is_fixed()) SYNC();
  const auto start = Clock::now();  // @victim-start
  spin<<<full_grid, threads>>>(ms);
  READ_BACK();  // @victim-read
  spin<<<full_grid, threads>>>(ms);
  SYNC();
  print("victim", Clock::now() - start);  // @victim-stop
}

void wrong_device() {
  int devices = 0;
  CHECK(cudaGetDeviceCount(&devices));
  if (devices < 2) return void(std::puts("needs two GPUs"));
  for (const int device : {0, 1}) {
    CHECK(cudaSetDevice(device));
    warm_up();
  }
  const auto start = Clock::now();  // @device-start
  for (int step = 0; step < 100; ++step) spin<<<full_grid, threads>>>(200 * us);
  CHECK(cudaSetDevice(is_fixed() ? 1 : 0));
  SYNC();
  print("device 1", Clock::now() - start);  // @device-stop
  CHECK(cudaSetDevice(1));
  SYNC();
}

// Forms: `blocking` uses a stream that the default one waits for, and `fixed` records on the
// stream.
void wrong_stream() {
  const cudaStream_t stream =
      new_stream(form == "blocking" ? cudaStreamDefault : cudaStreamNonBlocking);
  const cudaStream_t timed = is_fixed() ? stream : nullptr;
  const cudaEvent_t start = new_event(), stop = new_event();
  warm_up();
  CHECK(cudaEventRecord(start, timed));  // @stream-start
  spin<<<full_grid, threads, 0, stream>>>(2 * ms);
  CHECK(cudaEventRecord(stop, timed));  // @stream-stop
  CHECK(cudaEventSynchronize(stop));
  float milliseconds = 0;
  CHECK(cudaEventElapsedTime(&milliseconds, start, stop));
  std::printf("kernel: %.3f ms\n", static_cast<double>(milliseconds));
  SYNC();
}

// Events need no sync to get wrong-phase right.
void by_events() {
  const cudaEvent_t start = new_event(), middle = new_event(), end = new_event();
  warm_up();
  for (int step = 0; step < 20; ++step) {
    CHECK(cudaEventRecord(start));  // @events-start
    spin<<<full_grid, threads>>>(4 * ms);
    CHECK(cudaEventRecord(middle));  // @events-middle
    spin<<<full_grid, threads>>>(ms);
    CHECK(cudaEventRecord(end));  // @events-end
    CHECK(cudaEventSynchronize(end));
    float model = 0, loss = 0;
    CHECK(cudaEventElapsedTime(&model, start, middle));
    CHECK(cudaEventElapsedTime(&loss, middle, end));
  }
}

// Forms: in `worker` another thread does the work, and `early` stops the timer before the sync.
void cold_start() {
  if (is_fixed()) warm_up();
  const auto start = Clock::now();  // @cold-start
  const auto work = [] {
    find_full_grid();
    spin<<<full_grid, threads>>>(form == "early" ? 20 * ms : ms);
    if (form != "early") SYNC();
  };
  form == "worker" ? std::thread(work).join() : work();
  print("kernel", Clock::now() - start);  // @cold-stop
  SYNC();
}

void sound() {
  warm_up();
  const auto start = Clock::now();  // @sound-start
  for (int step = 0; step < 20; ++step) {
    spin<<<full_grid, threads>>>(2 * ms);
    READ_BACK();
  }
  print("loop", Clock::now() - start);  // @sound-stop
}

// Form `thread`: another thread does the polling.
void polled() {
  const cudaEvent_t done = new_event();
  const auto poll = [&] {
    while (cudaEventQuery(done) == cudaErrorNotReady) {
    }
  };
  warm_up();
  const auto start = Clock::now();  // @polled-start
  spin<<<full_grid, threads>>>(5 * ms);
  CHECK(cudaEventRecord(done));
  form == "thread" ? std::thread(poll).join() : poll();
  print("kernel", Clock::now() - start);  // @polled-stop
}

[[gnu::noinline]] void log_line(const char* text) {
  const auto stamp = std::chrono::system_clock::now().time_since_epoch();
  std::printf("[%ld] %s\n", stamp.count(), text);
}

class ProgressBar {
 public:
  void advance() {
    const std::chrono::duration<double> elapsed = Clock::now() - start_;
    ++done_;
    std::printf("\r%d steps, %.0f a second", done_, done_ / elapsed.count());
  }

 private:
  Clock::time_point start_ = Clock::now();
  int done_ = 0;
};

// Beside its kernel, what even a slow host does in a step is little.
void chatty_loop() {
  warm_up();
  ProgressBar bar;
  const auto start = Clock::now();  // @logger-start
  for (int step = 0; step < 20; ++step) {
    log_line("launching");
    spin<<<full_grid, threads>>>(20 * ms);
    log_line("launched");
    bar.advance();
    std::this_thread::sleep_for(std::chrono::microseconds(200));
    READ_BACK();
  }
  print("loop", Clock::now() - start);  // @logger-stop
}

// Form `inline`: the time stamp is a read of the timer's own clock, in the timer's own function.
void stamped() {
  warm_up();
  const auto start = Clock::now();  // @stamped-start
  spin<<<full_grid, threads>>>(2 * ms);
  form == "inline" ? print("launched at", Clock::now().time_since_epoch()) : log_line("launched");
  SYNC();
  print("kernel", Clock::now() - start);  // @stamped-stop
}

Clock::duration timed_launch() {
  const auto start = Clock::now();  // @inner-start
  spin<<<full_grid, threads>>>(2 * ms);
  return Clock::now() - start;  // @inner-stop
}

void nested() {
  warm_up();
  const auto start = Clock::now();  // @outer-start
  const Clock::duration inner = timed_launch();
  SYNC();
  print("outer", Clock::now() - start);  // @outer-stop
  print("inner", inner);
}

void overlap() {
  const cudaStream_t first = new_stream(), second = new_stream();
  warm_up();
  spin<<<1, threads, 0, first>>>(10 * ms);
  const auto start = Clock::now();  // @overlap-start
  spin<<<1, threads, 0, second>>>(10 * ms);
  SYNC();
  print("second", Clock::now() - start);  // @overlap-stop
}

}  // namespace

Table timer_scenarios() {
  return {{"wrong-phase", wrong_phase},
          {"by-function", by_function},
          {"by-class", by_class},
          {"by-macro", by_macro},
          {"by-events", by_events},
          {"bogus-speedup", bogus_speedup},
          {"late-victim", late_victim},
          {"wrong-device", wrong_device},
          {"wrong-stream", wrong_stream},
          {"cold-start", cold_start},
          {"sound", sound},
          {"polled", polled},
          {"logger", chatty_loop},
          {"stamped", stamped},
          {"nested", nested},
          {"overlap", overlap}};
}

}  // namespace scenario
