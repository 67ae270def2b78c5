// Lets 8 MB of managed memory migrate to the GPU and back, on demand.
#include <numeric>

#include "workload.cuh"

__global__ void increment_kernel(int* values) {
  ++values[blockIdx.x * blockDim.x + threadIdx.x];
}

int main() {
  constexpr int count = 2 << 20, block = 256;
  int* values;
  CHECK(cudaMallocManaged(&values, count * sizeof(int)));
  std::fill_n(values, count, 1);
  increment_kernel<<<count / block, block>>>(values);
  CHECK(cudaDeviceSynchronize());
  std::printf("the sum is %ld\n", std::accumulate(values, values + count, 0L));
  CHECK(cudaFree(values));
  expect(1, "increment_kernel");
}
