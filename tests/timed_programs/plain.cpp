// Uses the C++ header, and no CUDA.
#include <unistd.h>

#include <cstdio>
#include <kernscope/kernscope.hpp>

namespace {

int evaluated = 0;

std::string costly(const char* name) {
  ++evaluated;
  return name;
}

}  // namespace

int main() {
  kernscope::note("vertices", 7U);
  for (int step = 0; step < 3; ++step) {
    KERNSCOPE_PHASE(costly("phase"));
    KERNSCOPE_TIMER(costly("step#") + std::to_string(step));
    KERNSCOPE_NOTE(costly("share"), 0.5);
    const kernscope::Timer inner{"caf\xc3\xa9 %s\x1b[2J\n\xc2\x9b\xff"};
    usleep(2000);
  }
  kernscope::BenchOptions options{};
  options.min_seconds = 0.01;
  options.max_seconds = 0.2;
  const kernscope::BenchResult slept = kernscope::bench(
      "sleep", [] { usleep(1000); }, options);
  std::printf("evaluated %d, slept %d\n", evaluated, slept.host.median_ns >= 1e6);
}
