// Which calls hold the host up: each is timed behind a kernel of 20 ms on its stream.
#include <functional>

#include "workload.cuh"

constexpr std::size_t largest = 64 << 20;

static void time_behind_kernel(const std::string& subject, cudaStream_t stream,
                               const std::function<cudaError_t()>& call) {
  spin_kernel<<<1, 1, 0, stream>>>(scaled(20'000'000));
  measured(subject, "call_ns", nanoseconds_of([&] { check(call(), subject.c_str()); }));
  measured(subject, "stream_then_idle", cudaStreamQuery(stream) == cudaSuccess);
  CHECK(cudaDeviceSynchronize());
}

struct Memory {
  std::string name;
  char* start;  // Has room for a source and, behind it, a target.
};

static void time_copies(const std::string& where, cudaStream_t stream, std::size_t bytes,
                        const std::vector<Memory>& memories) {
  const std::string suffix = " " + std::to_string(bytes) + " " + where;
  for (const Memory& to : memories) {
    char* const target = to.start + largest;
    for (const Memory& from : memories) {
      const std::string route = from.name + ">" + to.name + suffix;
      time_behind_kernel("cudaMemcpy " + route, stream,
                         [&] { return cudaMemcpy(target, from.start, bytes, cudaMemcpyDefault); });
      time_behind_kernel("cudaMemcpyAsync " + route, stream, [&] {
        return cudaMemcpyAsync(target, from.start, bytes, cudaMemcpyDefault, stream);
      });
    }
    if (to.name == "pageable") continue;
    time_behind_kernel("cudaMemset " + to.name + suffix, stream,
                       [&] { return cudaMemset(target, 0, bytes); });
    time_behind_kernel("cudaMemsetAsync " + to.name + suffix, stream,
                       [&] { return cudaMemsetAsync(target, 0, bytes, stream); });
  }
}

static void time_allocations(const std::string& where, cudaStream_t stream, std::size_t bytes) {
  const auto time = [&](const std::string& name, const std::function<cudaError_t()>& call) {
    time_behind_kernel(name + " " + std::to_string(bytes) + " " + where, stream, call);
  };
  void* memory;
  std::vector<char> pageable(bytes);
  time("cudaMalloc", [&] { return cudaMalloc(&memory, bytes); });
  time("cudaFree", [&] { return cudaFree(memory); });
  time("cudaMallocHost", [&] { return cudaMallocHost(&memory, bytes); });
  time("cudaFreeHost", [&] { return cudaFreeHost(memory); });
  time("cudaMallocAsync", [&] { return cudaMallocAsync(&memory, bytes, stream); });
  time("cudaFreeAsync", [&] { return cudaFreeAsync(memory, stream); });
  time("cudaHostRegister", [&] { return cudaHostRegister(pageable.data(), bytes, 0); });
  time("cudaHostUnregister", [&] { return cudaHostUnregister(pageable.data()); });
}

/// Launches behind a long kernel until a call takes a good part of its time.
static void measure_queue(const std::string& where, cudaStream_t stream) {
  constexpr long kernel_ns = 200'000'000, limit = 20'000;
  spin_kernel<<<1, 1, 0, stream>>>(kernel_ns);
  long queued = 1;
  while (queued < limit &&
         nanoseconds_of([&] { spin_kernel<<<1, 1, 0, stream>>>(0); }) < kernel_ns / 4) {
    ++queued;
  }
  measured("queue " + where, "launches_before_blocking", queued);
  CHECK(cudaDeviceSynchronize());
}

int main() {
  std::vector<char> pageable(2 * largest);
  char *pinned, *device;
  CHECK(cudaMallocHost(&pinned, 2 * largest));
  CHECK(cudaMalloc(&device, 2 * largest));
  const std::vector<Memory> memories{
      {"pageable", pageable.data()}, {"pinned", pinned}, {"device", device}};
  spin_kernel<<<1, 1>>>(0);  // Loads the kernel.
  CHECK(cudaDeviceSynchronize());

  const std::pair<std::string, cudaStream_t> streams[] = {{"default", nullptr},
                                                          {"non-blocking", new_stream()}};
  for (const auto& [where, stream] : streams) measure_queue(where, stream);
  for (const std::size_t kilobytes : {4, 64, 65, 1024, 65536}) {
    for (const auto& [where, stream] : streams) {
      time_copies(where, stream, kilobytes << 10, memories);
      if (kilobytes == 4 || kilobytes == 65536) time_allocations(where, stream, kilobytes << 10);
    }
  }
}
