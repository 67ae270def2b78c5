// `scenario NAME [FORM]` runs one small CUDA program. docs/pitfalls.md goes through them.

#include <sys/syscall.h>
#include <unistd.h>

#include <ctime>
#include <iostream>

#include "scenario.hpp"

namespace scenario {
namespace {

std::uint64_t measured_from = 0;

std::uint64_t kernel_time() {
  timespec time{};
  syscall(SYS_clock_gettime, CLOCK_MONOTONIC, &time);
  return static_cast<std::uint64_t>(time.tv_sec * 1'000'000'000 + time.tv_nsec);
}

}  // namespace

void host_work(std::uint64_t ns) {
  for (const std::uint64_t end = kernel_time() + ns; kernel_time() < end;) {
  }
}

void start_measuring() {
  measured_from = kernel_time();
}

}  // namespace scenario

int main(int count, char** words) {
  using namespace scenario;
  Table table = timer_scenarios();
  table.merge(gap_scenarios());
  table.merge(graph_scenarios());
  table.merge(phase_scenarios());
  const auto chosen = count > 1 ? table.find(words[1]) : table.end();
  if (chosen == table.end()) {
    std::cerr << "usage: scenario NAME [FORM], where NAME is one of:\n";
    for (const auto& [name, run] : table) std::cerr << "  " << name << '\n';
    return 2;
  }
  form = count > 2 ? words[2] : "";
  start_measuring();
  chosen->second();
  const std::uint64_t took = kernel_time() - measured_from;
  std::cout << "took " << took << " ns\n";
}
