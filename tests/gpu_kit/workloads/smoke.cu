// One memset, one kernel and one copy. It is built with a shared and with a static cudart.
#include "workload.cuh"

int main() {
  void* memory;
  unsigned char last = 0;
  CHECK(cudaMalloc(&memory, 4096));
  CHECK(cudaMemset(memory, 7, 4096));
  spin_kernel<<<1, 1>>>(100'000);
  CHECK(cudaGetLastError());
  CHECK(cudaMemcpy(&last, memory, 1, cudaMemcpyDeviceToHost));
  CHECK(cudaFree(memory));
  CHECK(last != 7);
  expect(1, "spin_kernel");
}
