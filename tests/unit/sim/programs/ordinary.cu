// An ordinary nvcc program. It prints what it saw, for sim_test to check.
#include <dlfcn.h>

#include <cstdio>

__device__ int table[4];

__global__ void spin(unsigned long long) {}

__global__ void twice(int* values) {
  values[threadIdx.x] *= 2;
}

static void twice_on_host(void* values) {
  for (int i = 0; i < 4; ++i) static_cast<int*>(values)[i] *= 2;
}

int main() {
  cudaDeviceProp properties;
  if (const cudaError_t error = cudaGetDeviceProperties(&properties, 0)) {
    std::printf("%s\n", cudaGetErrorName(error));
    return 1;
  }
  int values[4] = {1, 2, 3, 4};
  cudaMemcpyToSymbol(table, values, sizeof values);
  int* on_device;
  cudaGetSymbolAddress(reinterpret_cast<void**>(&on_device), table);

  cudaEvent_t start, stop;
  cudaEventCreate(&start);
  cudaEventCreate(&stop);
  cudaEventRecord(start);
  spin<<<1, 1>>>(3'000'000);
  cudaEventRecord(stop);

  using Hook = void(void (*)(void*), void*);
  const auto hook = reinterpret_cast<Hook*>(dlsym(RTLD_DEFAULT, "kernscopeSimulateNextKernel"));
  hook(twice_on_host, on_device);
  twice<<<1, 4>>>(on_device);
  twice<<<1, 4>>>(on_device);  // Has no body.
  cudaMemcpyFromSymbol(values, table, sizeof values);

  float ms = 0;
  cudaEventElapsedTime(&ms, start, stop);
  std::printf("%s: %d %d %d %d, spun %s, %s\n", properties.name, values[0], values[1], values[2],
              values[3], ms >= 3 ? "enough" : "too little", cudaGetErrorName(cudaGetLastError()));
}
