// Finishes ten kernels, and then ends in the way that the argument names.
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "workload.cuh"

__global__ void finished_kernel() {}

__global__ void faulting_kernel() {
  __trap();
}

int main(int argc, char** argv) {
  const std::string ending = argc > 1 ? argv[1] : "";
  for (int i = 0; i < 10; ++i) finished_kernel<<<1, 1>>>();
  CHECK(cudaDeviceSynchronize());
  expect(10, "finished_kernel");

  if (ending == "running") {
    spin_kernel<<<1, 1>>>(200'000'000);
  } else if (ending == "reset") {
    CHECK(cudaDeviceReset());
  } else if (ending == "fault") {
    faulting_kernel<<<1, 1>>>();
    std::printf("the wait gave error %d\n", static_cast<int>(cudaDeviceSynchronize()));
  } else if (ending == "fork") {
    if (fork() == 0) std::exit(0);
    wait(nullptr);
  } else if (ending == "sigterm") {
    std::raise(SIGTERM);
  } else {
    check(1, "an unknown ending");
  }
}
