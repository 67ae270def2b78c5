// What stack sampling takes from a thread that computes, and from the machine. Run it under
// kernscope, with and without --no-host-sampling.

#include <benchmark/benchmark.h>
#include <unistd.h>

#include <chrono>
#include <filesystem>
#include <fstream>

namespace {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

// The CPU time of the collector's thread; 0 if there is none.
double sampler_seconds() {
  const std::string threads = "/proc/" + std::to_string(getppid()) + "/task";
  for (const auto& thread : std::filesystem::directory_iterator(threads)) {
    std::string name;
    double ns = 0;
    std::ifstream(thread.path() / "comm") >> name;
    if (name == "sampler" && std::ifstream(thread.path() / "schedstat") >> ns) return ns / 1e9;
  }
  return 0;
}

// Timing the work itself could not show a fraction of a percent. This sums the moments at which the
// thread is held up, but not those long enough to be another thread's turn.
void host_sampling(benchmark::State& state) {
  using namespace std::chrono_literals;
  const double sampler_before = sampler_seconds();
  const Clock::time_point start = Clock::now();
  Clock::time_point last = start;
  Seconds running{}, held_up{};
  for ([[maybe_unused]] auto round : state) {
    const Clock::time_point now = Clock::now();
    if (now - last < 300us) (now - last < 1us ? running : held_up) += now - last;
    last = now;
  }
  state.counters["held_up_%"] = 100 * held_up / (running + held_up);
  state.counters["sampler_core_%"] =
      100 * Seconds(sampler_seconds() - sampler_before) / (last - start);
}

BENCHMARK(host_sampling)->Iterations(60'000'000);

}  // namespace
