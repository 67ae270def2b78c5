// Reaches the GPU by each road that there is, with a kernel of its own for each.
#include "workload.cuh"

__global__ void by_chevrons() {}
__global__ void by_config() {}
__global__ void by_graph() {}

static void launch_each_way(cudaStream_t stream) {
  by_chevrons<<<1, 1, 0, stream>>>();
  expect(1, "by_chevrons");

  const cudaLaunchConfig_t config{.gridDim = 1, .blockDim = 1, .stream = stream};
  CHECK(cudaLaunchKernelEx(&config, by_config));
  expect(1, "by_config");

  launch_through_driver("by_driver", 1, stream);
  expect(1, "by_driver");

  const cudaGraphExec_t graph = capture(stream, [&] {
    for (int node = 0; node < 3; ++node) by_graph<<<1, 1, 0, stream>>>();
  });
  for (int replay = 0; replay < 2; ++replay) CHECK(cudaGraphLaunch(graph, stream));
  expect(3 * 2, "by_graph");
}

static void copy_and_wait_each_way(cudaStream_t stream) {
  constexpr int bytes = 4096;
  void *device, *pinned;
  cudaEvent_t event;
  CHECK(cudaMalloc(&device, bytes));
  CHECK(cudaMallocHost(&pinned, bytes));
  CHECK(cudaEventCreate(&event));
  CHECK(cudaMemsetAsync(device, 0, bytes, stream));
  CHECK(cudaMemcpyAsync(pinned, device, bytes, cudaMemcpyDeviceToHost, stream));
  CHECK(cudaEventRecord(event, stream));
  CHECK(cudaEventSynchronize(event));
  CHECK(cudaStreamSynchronize(stream));
  CHECK(cudaMemcpy(device, pinned, bytes, cudaMemcpyHostToDevice));
  CHECK(cudaDeviceSynchronize());
}

int main() {
  const cudaStream_t stream = new_stream();
  launch_each_way(stream);
  copy_and_wait_each_way(stream);
  CHECK(cudaGetLastError());
}
