// Programs that leave the GPU idle or half used, and some that only seem to. The tests find a line
// by the @name in its comment.

#include <cuda.h>
#include <dlfcn.h>

#include <algorithm>
#include <barrier>
#include <cstring>
#include <future>
#include <thread>
#include <vector>

#include "gpu.cuh"

__global__ void spin_gather(unsigned long long ns) {
  busy_for(ns);
}

__global__ void spin_sum(unsigned long long ns) {
  busy_for(ns);
}

__global__ void spin_scatter(unsigned long long ns) {
  busy_for(ns);
}

__global__ void spin_after_touching(unsigned long long ns, char* bytes, size_t count) {
  const size_t stride = size_t{gridDim.x} * blockDim.x;
  for (size_t at = blockIdx.x * blockDim.x + threadIdx.x; at < count; at += stride) ++bytes[at];
  busy_for(ns);
}

namespace scenario {
namespace {

constexpr size_t batch_bytes = 4 << 20;
constexpr auto upload = cudaMemcpyHostToDevice, download = cudaMemcpyDeviceToHost;

void tiny_steps(int steps, cudaStream_t stream) {
  for (int step = 0; step < steps; ++step) {
    spin_gather<<<full_grid, threads, 0, stream>>>(us);   // @tiny-gather
    spin_sum<<<full_grid, threads, 0, stream>>>(us);      // @tiny-sum
    spin_scatter<<<full_grid, threads, 0, stream>>>(us);  // @tiny-scatter
  }
}

cudaGraphExec_t tiny_steps_as_graph(int steps, cudaStream_t stream) {
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t executable = nullptr;
  CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  tiny_steps(steps, stream);
  CHECK(cudaStreamEndCapture(stream, &graph));
  CHECK(cudaGraphInstantiate(&executable, graph));
  return executable;
}

// Forms: `fixed` is one kernel, and `graph` one graph.
void tiny_kernels() {
  constexpr int steps = 5000;
  find_full_grid();
  const cudaStream_t stream = new_stream();
  const cudaGraphExec_t graph = form == "graph" ? tiny_steps_as_graph(steps, stream) : nullptr;
  tiny_steps(1, stream);
  warm_up();
  if (is_fixed()) {
    spin<<<full_grid, threads, 0, stream>>>(steps * 3 * us);
  } else if (graph != nullptr) {
    CHECK(cudaGraphLaunch(graph, stream));
  } else {
    tiny_steps(steps, stream);
  }
  SYNC();
}

void full_queue() {
  warm_up();
  for (int step = 0; step < 5000; ++step) spin<<<full_grid, threads>>>(190 * us);
  SYNC();
}

void hidden_check() {
  char* const checks = pinned(100 * sizeof(int));
  warm_up();
  for (int step = 0; step < 100; ++step) {
    for (int layer = 0; layer < 10; ++layer) spin<<<full_grid, threads>>>(165 * us);
    if (is_fixed()) {
      CHECK(cudaMemcpyAsync(checks + step * sizeof(int), result, sizeof(int), download));
    } else {
      READ_BACK();  // @hidden-check
    }
    host_work(165 * us);
  }
  SYNC();
}

// Form `cached`: the batches are ready.
void slow_loader() {
  constexpr size_t bytes = 256 << 10;
  char *const batch = pinned(bytes), *const input = on_device(bytes);
  warm_up();
  for (int step = 0; step < 100; ++step) {
    if (form != "cached") host_work(10 * ms);
    CHECK(cudaMemcpyAsync(input, batch, bytes, upload));  // @slow-loader
    for (int layer = 0; layer < 40; ++layer) spin<<<full_grid, threads>>>(5 * us);
    READ_BACK();
  }
}

// Here the GPU has enough work to hide the loader behind.
void serial_loader() {
  const auto load = [](std::promise<void>& batch) {
    std::this_thread::sleep_for(std::chrono::milliseconds(3));
    batch.set_value();
  };
  std::vector<std::promise<void>> batches(40);
  warm_up();
  std::jthread loader;
  if (is_fixed())
    loader = std::jthread([&] { std::for_each(batches.begin(), batches.end(), load); });
  for (std::promise<void>& batch : batches) {
    if (!is_fixed()) load(batch);
    batch.get_future().wait();
    spin<<<full_grid, threads>>>(5 * ms);  // @serial-loader
    READ_BACK();
  }
}

// Forms: `reuse` allocates once, `unblocked` does not wait for the value, and `fixed` does both.
// `unread` leaves the value on the GPU.
void scratch() {
  constexpr size_t bytes = 64 << 10;
  const bool reuses = form == "reuse" || is_fixed();
  const bool reads_later = form == "unblocked" || is_fixed();
  const bool waits = !reads_later && form != "unread";
  char *const sums = pinned(500 * sizeof(int)), *buffer = reuses ? on_device(bytes) : nullptr;
  warm_up();
  for (int step = 0; step < 500; ++step) {
    if (!reuses) CHECK(cudaMalloc(&buffer, bytes));  // @scratch-malloc
    spin<<<full_grid, threads>>>(20 * us);
    if (waits) READ_BACK();  // @scratch-read
    if (reads_later)
      CHECK(cudaMemcpyAsync(sums + step * sizeof(int), result, sizeof(int), download));
    if (!reuses) CHECK(cudaFree(buffer));  // @scratch-free
  }
  SYNC();
}

// Each thread gets its stream from `prepare`, and they all start together.
void run_workers(int workers, int steps, unsigned long long ns, cudaStream_t (*prepare)()) {
  std::barrier ready(workers, []() noexcept { start_measuring(); });
  std::vector<std::jthread> pool;
  for (int worker = 0; worker < workers; ++worker) {
    pool.emplace_back([&] {
      const cudaStream_t stream = prepare();
      const char* const own_result = on_device(sizeof(int));
      spin<<<1, threads, 0, stream>>>(us);
      CHECK(cudaStreamSynchronize(stream));
      ready.arrive_and_wait();
      for (int step = 0, value = 0; step < steps; ++step) {
        spin<<<1, threads, 0, stream>>>(ns);  // @worker
        CHECK(cudaMemcpyAsync(&value, own_result, sizeof value, download, stream));
      }
    });
  }
}

cudaStream_t default_stream() {
  return nullptr;
}

cudaStream_t own_stream() {
  return new_stream();
}

// The driver is loaded by hand, so that the program also starts on a machine that has none.
cudaStream_t own_context() {
  void* const create = dlsym(dlopen("libcuda.so.1", RTLD_LAZY), "cuCtxCreate_v4");
  CUcontext context = nullptr;
  CHECK(static_cast<cudaError_t>(
      reinterpret_cast<decltype(&cuCtxCreate)>(create)(&context, nullptr, 0, 0)));
  return default_stream();
}

void crowd() {
  // With more threads than cores, a wait that spins would keep the others from launching.
  CHECK(cudaSetDeviceFlags(cudaDeviceScheduleYield));
  warm_up();
  run_workers(50, 100, 50 * us, is_fixed() ? own_stream : default_stream);
}

void one_stream() {
  warm_up();
  run_workers(4, 10, 10 * ms, is_fixed() ? own_stream : default_stream);
}

void contexts() {
  warm_up();
  run_workers(4, 10, 10 * ms, is_fixed() ? own_stream : own_context);
}

// The form is the host's time for each level, in microseconds.
void deep_bfs() {
  const unsigned long long host_time = form.empty() ? 20 : std::stoul(std::string(form));
  warm_up();
  for (int level = 0; level < 2500; ++level) {
    for (int pass = 0; pass < 4; ++pass) spin<<<full_grid, threads>>>(15 * us);
    READ_BACK();
    READ_BACK();
    host_work(host_time * us);
  }
}

// Uploads each batch on a second stream, into the buffer that the last kernel is not using.
void pipeline(int steps, unsigned long long ns, const char* batch, char* inputs) {
  const cudaStream_t copying = new_stream(), computing = new_stream();
  const cudaEvent_t filled = new_event(), used[] = {new_event(), new_event()};
  for (int step = 0; step < steps; ++step) {
    CHECK(cudaStreamWaitEvent(copying, used[step % 2]));
    CHECK(cudaMemcpyAsync(inputs + step % 2 * batch_bytes, batch, batch_bytes, upload, copying));
    CHECK(cudaEventRecord(filled, copying));
    CHECK(cudaStreamWaitEvent(computing, filled));
    spin<<<full_grid, threads, 0, computing>>>(ns);
    CHECK(cudaEventRecord(used[step % 2], computing));
  }
  SYNC();
}

void healthy() {
  char *const batch = pinned(batch_bytes), *const inputs = on_device(2 * batch_bytes);
  warm_up();
  pipeline(50, 5 * ms, batch, inputs);
}

// The least of a few tries, in nanoseconds.
unsigned long long time_of_upload(char* input, const char* batch) {
  const cudaEvent_t start = new_event(), stop = new_event();
  float least = 1e6;
  for (int attempt = 0; attempt < 3; ++attempt) {
    float milliseconds = 0;
    CHECK(cudaEventRecord(start));
    CHECK(cudaMemcpyAsync(input, batch, batch_bytes, upload));
    CHECK(cudaEventRecord(stop));
    CHECK(cudaEventSynchronize(stop));
    CHECK(cudaEventElapsedTime(&milliseconds, start, stop));
    least = std::min(least, milliseconds);
  }
  return static_cast<unsigned long long>(least * 1e6F);
}

// The kernel takes three quarters as long as the upload, however fast the bus is.
void big_uploads() {
  char *const batch = pinned(batch_bytes), *const inputs = on_device(2 * batch_bytes);
  const unsigned long long ns = time_of_upload(inputs, batch) * 3 / 4;
  warm_up();
  if (is_fixed()) return pipeline(200, ns, batch, inputs);
  for (int step = 0; step < 200; ++step) {
    CHECK(cudaMemcpyAsync(inputs, batch, batch_bytes, upload));  // @big-uploads
    spin<<<full_grid, threads>>>(ns);
  }
  SYNC();
}

void pageable() {
  const std::vector<char> plain(batch_bytes, 1);
  char *const locked = pinned(batch_bytes), *const input = on_device(batch_bytes);
  const char* const batch = is_fixed() ? locked : plain.data();
  CHECK(cudaMemcpy(input, locked, batch_bytes, upload));  // Shows what this bus can do.
  warm_up();
  for (int step = 0; step < 100; ++step) {
    CHECK(cudaMemcpyAsync(input, batch, batch_bytes, upload));  // @pageable
    spin<<<full_grid, threads>>>(1500 * us);
  }
  SYNC();
}

void managed() {
  std::vector<char*> parts(20);
  for (char*& part : parts) {
    CHECK(cudaMallocManaged(&part, batch_bytes));
    std::memset(part, 1, batch_bytes);
  }
  spin_after_touching<<<1, threads>>>(us, nullptr, 0);
  warm_up();
  const cudaMemLocation gpu{cudaMemLocationTypeDevice, 0};
  for (char* part : parts) {
    if (is_fixed()) CHECK(cudaMemPrefetchAsync(part, batch_bytes, gpu, 0));
    spin_after_touching<<<full_grid, threads>>>(ms, part, batch_bytes);  // @managed
  }
  SYNC();
}

// The same work on 4 blocks, or on 4 for every multiprocessor.
void few_blocks() {
  int multiprocessors = 0;
  CHECK(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0));
  const int spread = is_fixed() ? multiprocessors : 1;
  spin_sum<<<1, threads>>>(us);
  warm_up();
  for (int step = 0; step < 20; ++step) {
    spin_sum<<<4 * spread, threads>>>(10 * ms / spread);  // @few-blocks
  }
  SYNC();
}

}  // namespace

Table gap_scenarios() {
  return {{"tiny-kernels", tiny_kernels},
          {"full-queue", full_queue},
          {"hidden-check", hidden_check},
          {"slow-loader", slow_loader},
          {"serial-loader", serial_loader},
          {"scratch", scratch},
          {"crowd", crowd},
          {"one-stream", one_stream},
          {"contexts", contexts},
          {"deep-bfs", deep_bfs},
          {"healthy", healthy},
          {"big-uploads", big_uploads},
          {"pageable", pageable},
          {"managed", managed},
          {"few-blocks", few_blocks}};
}

}  // namespace scenario
