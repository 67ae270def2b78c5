// Built with --default-stream=per-thread: two threads each use "the" default stream.

#include <thread>

#include "spin.cuh"

int main() {
  const auto work = [] {
    spin<<<1, 1>>>(100 * us);
    CHECK(cudaStreamSynchronize(nullptr));
  };
  work();
  std::thread(work).join();
}
