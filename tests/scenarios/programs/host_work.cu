// Keeps the GPU waiting in known functions, and prints how long it spent in each.
// With an argument, it keeps the kernel busy in place of sleeping.

#include <fcntl.h>
#include <unistd.h>

#include <chrono>
#include <cstdio>

#include <nvtx3/nvToolsExt.h>

namespace {

using Clock = std::chrono::steady_clock;
using std::chrono::milliseconds;

volatile double sink = 0;

__global__ void spin(unsigned long long /*ns*/) {}

#define COMPUTE_UNTIL(end)                                   \
  while (Clock::now() < (end)) {                             \
    for (int step = 0; step < 2000; ++step) sink = sink + 1; \
  }

__attribute__((noinline)) void read_graph(Clock::time_point end) {
  COMPUTE_UNTIL(end);  // @read_graph
}

__attribute__((noinline)) void sample_neighbours(Clock::time_point end) {
  COMPUTE_UNTIL(end);  // @sample_neighbours
}

__attribute__((noinline)) void await_batch(Clock::time_point /*end*/) {
  usleep(8000);  // @await_batch
  sink = 0;
}

void draw_numbers(Clock::time_point end) {
  static char numbers[1 << 20];
  static const int source = open("/dev/urandom", O_RDONLY);
  while (Clock::now() < end) sink = static_cast<double>(read(source, numbers, sizeof numbers));
}

double seconds_in(const char* phase, void (*work)(Clock::time_point), int length_ms) {
  nvtxRangePushA(phase);
  const Clock::time_point start = Clock::now();
  work(start + milliseconds(length_ms));
  const std::chrono::duration<double> took = Clock::now() - start;
  nvtxRangePop();
  return took.count();
}

void use_gpu() {
  spin<<<1, 1>>>(100'000);
  cudaDeviceSynchronize();
}

}  // namespace

int main(int count, char** /*words*/) {
  const auto other_work = count > 1 ? draw_numbers : await_batch;
  const double reading = seconds_in("read", read_graph, 300);
  use_gpu();
  double sampling = 0, awaiting = 0;
  for (int round = 0; round < 70; ++round) {
    sampling += seconds_in("prepare", sample_neighbours, 16);
    awaiting += seconds_in("prepare", other_work, count > 1 ? 32 : 0);
    use_gpu();
  }
  std::printf("read_graph %f\nsample_neighbours %f\nawait_batch %f\n", reading, sampling, awaiting);
}
