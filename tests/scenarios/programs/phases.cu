// Programs with named ranges, whose work runs later or is launched by another thread.

#include <nvtx3/nvToolsExt.h>

#include <atomic>
#include <thread>

#include "gpu.cuh"

namespace scenario {
namespace {

struct Range {
  explicit Range(const char* name) { nvtxRangePushA(name); }
  ~Range() { nvtxRangePop(); }
};

void launch(int count, unsigned long long ns) {
  for (int index = 0; index < count; ++index) spin<<<full_grid, threads>>>(ns);
}

void training() {
  warm_up();
  for (int step = 0; step < 20; ++step) {
    const Range whole("step");
    {
      const Range range("model");
      launch(1, 4 * ms);
    }
    const Range range("loss");
    launch(1, 500 * us);
    READ_BACK();
  }
}

// As PyTorch's autograd does, another thread launches the second half.
void forward_and_backward() {
  {
    const Range range("fwd");
    launch(50, 100 * us);
  }
  const Range range("bwd");
  std::thread(launch, 100, 100 * us).join();
}

void backward() {
  warm_up();
  forward_and_backward();
  SYNC();
}

void prefetcher() {
  constexpr size_t bytes = 1 << 20;
  char *const batch = pinned(bytes), *const input = on_device(bytes);
  const cudaStream_t stream = new_stream();
  warm_up();
  std::atomic<bool> has_begun = false;
  const std::jthread uploader([&](std::stop_token stop) {
    while (!stop.stop_requested()) {
      CHECK(cudaMemcpyAsync(input, batch, bytes, cudaMemcpyHostToDevice, stream));
      CHECK(cudaStreamSynchronize(stream));
      has_begun = true;
      has_begun.notify_one();
    }
  });
  has_begun.wait(false);
  forward_and_backward();
  SYNC();
}

// With KERNSCOPE_SIM=no-kernel-records, the simulated CUPTI loses all five.
void five_launches() {
  find_full_grid();
  launch(5, 20 * us);
  SYNC();
}

}  // namespace

Table phase_scenarios() {
  return {{"training", training},
          {"backward", backward},
          {"prefetcher", prefetcher},
          {"five-launches", five_launches}};
}

}  // namespace scenario
