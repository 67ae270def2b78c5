// `allocations PATTERN` allocates in a known pattern.
#include <cuda_profiler_api.h>
#include <nvtx3/nvToolsExt.h>

#include <string_view>
#include <vector>

#include "driver.hpp"
#include "spin.cuh"

namespace {

constexpr std::size_t mb = 1'000'000, page = 2 << 20;

struct Phase {
  explicit Phase(const char* name) { nvtxRangePushA(name); }
  ~Phase() { nvtxRangePop(); }
};

// The device's peak is 100 + 3 x 20 + 7 + 5 MB, and 1,000 rows of the pitch that it prints.
void kinds() {
  void *graph = nullptr, *pinned = nullptr, *managed = nullptr;
  CHECK(cudaFree(nullptr));
  {
    const Phase phase("load");
    CHECK(cudaMalloc(&graph, 100 * mb));  // @graph
    CHECK(cudaMallocHost(&pinned, 2 * mb));
    CHECK(cudaMallocManaged(&managed, 30 * mb));
    std::vector<char> staged(mb);
    CHECK(cudaHostRegister(staged.data(), mb, 0));
    CHECK(cudaHostUnregister(staged.data()));
    CHECK(cudaFreeHost(pinned));
  }
  for (int layers = 1; layers <= 3; ++layers) {
    const Phase phase("step");
    std::vector<void*> activations(layers);
    for (void*& layer : activations) CHECK(cudaMalloc(&layer, 20 * mb));  // @layer
    void *scratch = nullptr, *rows = nullptr;
    std::size_t pitch = 0;
    CUdeviceptr by_driver = 0;
    CHECK(cudaMallocAsync(&scratch, 7 * mb, nullptr));
    CHECK(cudaMallocPitch(&rows, &pitch, 1000, 1000));
    CALL(cuMemAlloc, &by_driver, 5 * mb);
    if (layers == 1) std::printf("%zu\n", pitch);
    CHECK(cudaFree(reinterpret_cast<void*>(by_driver)));
    CALL(cuMemFree, reinterpret_cast<CUdeviceptr>(rows));
    CHECK(cudaFreeAsync(scratch, nullptr));
    for (void* layer : activations) CHECK(cudaFree(layer));
  }
  {
    const Phase phase("save");
    CHECK(cudaDeviceSynchronize());
  }
  CHECK(cudaDeviceReset());
  const Phase phase("again");
  CHECK(cudaMalloc(&graph, 150 * mb));
}

// Its peaks are 3, 4 and 1 pages.
void virtual_memory() {
  CHECK(cudaFree(nullptr));
  CUmemAllocationProp place{};
  place.type = CU_MEM_ALLOCATION_TYPE_PINNED;
  place.location = {CU_MEM_LOCATION_TYPE_DEVICE, 0};
  CUdeviceptr base = 0;
  CUmemGenericAllocationHandle handle = 0;
  CALL(cuMemAddressReserve, &base, 100 * page, 0, 0, 0);
  {
    const Phase phase("released-early");
    for (std::size_t index = 0; index < 3; ++index) {
      CALL(cuMemCreate, &handle, page, &place, 0);  // @page
      CALL(cuMemMap, base + index * page, page, 0, handle, 0);
      CALL(cuMemRelease, handle);
    }
  }
  {
    const Phase phase("mapped-twice");
    CALL(cuMemCreate, &handle, page, &place, 0);
    for (const std::size_t index : {3, 4}) CALL(cuMemMap, base + index * page, page, 0, handle, 0);
    CALL(cuMemUnmap, base, 5 * page);
  }
  const Phase phase("unmapped");
  CALL(cuMemRelease, handle);
}

void too_much() {
  void* memory = nullptr;
  CHECK(cudaMalloc(&memory, 40 * mb));                                   // @held
  if (cudaMalloc(&memory, 9'000'000 * mb) == cudaSuccess) std::exit(4);  // @refused
}

void window() {
  void *weights = nullptr, *gone = nullptr, *batch = nullptr;
  CHECK(cudaMalloc(&weights, 50 * mb));
  CHECK(cudaMalloc(&gone, 4 * mb));
  CHECK(cudaFree(gone));
  CHECK(cudaProfilerStart());
  CHECK(cudaMalloc(&batch, 10 * mb));
  CHECK(cudaFree(weights));
  CHECK(cudaProfilerStop());
}

void busy() {
  spin<<<1000, 32>>>(20 * ms);
  CHECK(cudaDeviceSynchronize());
}

// Up to 1,000 at a time.
void churn(long count) {
  std::vector<void*> slots(1000);
  for (long round = 0; round < count; ++round) {
    void*& slot = slots[round * 7919 % std::ssize(slots)];
    if (slot != nullptr) CHECK(cudaFreeAsync(slot, nullptr));
    CHECK(cudaMallocAsync(&slot, 256 + round % 4096, nullptr));
  }
}

}  // namespace

int main(int count, char** words) {
  const std::string_view pattern = count > 1 ? words[1] : "";
  if (pattern == "kinds") kinds();
  if (pattern == "virtual") virtual_memory();
  if (pattern == "too-much") too_much();
  if (pattern == "window") window();
  if (pattern == "busy") busy();
  if (pattern == "churn" && count > 2) churn(std::atol(words[2]));
}
