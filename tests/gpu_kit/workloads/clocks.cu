// Launches and waits at intervals, for the seconds given, so that a recorder's host and GPU times
// can be set against each other.
#include <unistd.h>

#include "workload.cuh"

int main(int argc, char** argv) {
  const long seconds = argc > 1 ? std::atol(argv[1]) : 5, rounds = std::max(3L, scaled(300));
  for (long round = 0; round < rounds; ++round) {
    spin_kernel<<<1, 1>>>(20'000);
    CHECK(cudaDeviceSynchronize());
    usleep(seconds * 1'000'000 / 300);
  }
  expect(rounds, "spin_kernel");
}
