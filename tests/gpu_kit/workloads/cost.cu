// Times launches, so that runs under different tools can be compared. Arguments name the loads.
#include <thread>

#include "workload.cuh"

__global__ void empty_kernel() {}

struct Load {
  std::string name;
  long launches;
  unsigned long long kernel_ns;
  int threads;
  int blocks;
};

static const Load loads[] = {
    {"empty", 200'000, 0, 1, 1},
    {"5us", 20'000, 5'000, 1, 1},
    {"50us", 2'000, 50'000, 1, 1},
    {"empty-8-threads", 80'000, 0, 8, 1},
    {"5us-8-threads", 16'000, 5'000, 8, 1},
    {"50us-8-threads", 4'000, 50'000, 8, 1},
    {"million-blocks", 50, 0, 1, 1'000'000},
    {"steady", 200'000, 5'000, 1, 1},
};

/// Fills `times` with the length of each launch call.
static void launch(const Load& load, cudaStream_t stream, std::vector<long>& times) {
  for (std::size_t i = 0; i < times.size(); ++i) {
    times[i] = nanoseconds_of([&] {
      if (load.kernel_ns == 0) {
        empty_kernel<<<load.blocks, 32, 0, stream>>>();
      } else {
        spin_kernel<<<load.blocks, 32, 0, stream>>>(load.kernel_ns);
      }
    });
    // Keeps the queue from filling, or the calls would be timing the GPU.
    if (i % 256 == 255) CHECK(cudaStreamSynchronize(stream));
  }
  CHECK(cudaStreamSynchronize(stream));
  CHECK(cudaGetLastError());
}

/// Returns the number of launches, with those that warm up.
static long measure(const Load& load) {
  std::vector<long> warm_up(4), all;
  std::vector<std::vector<long>> times(load.threads,
                                       std::vector<long>(scaled(load.launches / load.threads)));
  std::vector<cudaStream_t> streams(load.threads);
  for (cudaStream_t& stream : streams) launch(load, stream = new_stream(), warm_up);

  const long wall = nanoseconds_of([&] {
    std::vector<std::thread> threads;
    for (int i = 0; i < load.threads; ++i) {
      threads.emplace_back([&, i] { launch(load, streams[i], times[i]); });
    }
    for (std::thread& thread : threads) thread.join();
  });
  for (const auto& own : times) all.insert(all.end(), own.begin(), own.end());
  measured_spread(load.name, all);
  measured(load.name, "wall_ns_per_launch", wall / static_cast<long>(all.size()));
  return static_cast<long>(all.size() + warm_up.size() * streams.size());
}

int main(int argc, char** argv) {
  measured("start-up", "wall_ns", nanoseconds_of([] { CHECK(cudaFree(nullptr)); }));
  long launches = 0;
  for (int i = 1; i < argc; ++i) {
    const Load* load = std::find_if(std::begin(loads), std::end(loads),
                                    [&](const Load& known) { return known.name == argv[i]; });
    check(load == std::end(loads), argv[i]);
    launches += measure(*load);
  }
  expect(launches, "_kernel");
}
