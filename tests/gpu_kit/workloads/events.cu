// What a timer made of two events costs and reads, and whether it can be read while another thread
// captures a graph.
#include <thread>

#include "workload.cuh"

static cudaEvent_t start, stop;

static void time_event_pairs(cudaStream_t stream, unsigned long long kernel_ns) {
  std::vector<long> costs, readings;
  for (long i = 0; i < scaled(2'000); ++i) {
    long cost = nanoseconds_of([&] { CHECK(cudaEventRecord(start, stream)); });
    spin_kernel<<<1, 1, 0, stream>>>(kernel_ns);
    cost += nanoseconds_of([&] { CHECK(cudaEventRecord(stop, stream)); });
    float milliseconds;
    CHECK(cudaEventSynchronize(stop));
    CHECK(cudaEventElapsedTime(&milliseconds, start, stop));
    costs.push_back(cost);
    readings.push_back(static_cast<long>(milliseconds * 1e6));
  }
  measured_spread("cost of a pair round " + std::to_string(kernel_ns) + " ns", costs);
  measured_spread("reading of a pair round " + std::to_string(kernel_ns) + " ns", readings);
}

static void read_during_capture(const std::string& subject, cudaStreamCaptureMode mode) {
  const cudaStream_t stream = new_stream();
  CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  spin_kernel<<<1, 1, 0, stream>>>(0);
  std::thread([&] {
    float milliseconds;
    CHECK(cudaThreadExchangeStreamCaptureMode(&mode));
    measured(subject, "query_error", cudaEventQuery(stop));
    measured(subject, "elapsed_error", cudaEventElapsedTime(&milliseconds, start, stop));
  }).join();
  cudaGraph_t graph;
  measured(subject, "end_capture_error", cudaStreamEndCapture(stream, &graph));
}

int main() {
  const cudaStream_t stream = new_stream();
  CHECK(cudaEventCreate(&start));
  CHECK(cudaEventCreate(&stop));
  time_event_pairs(stream, 0);
  time_event_pairs(stream, 50'000);
  read_during_capture("reader in relaxed mode", cudaStreamCaptureModeRelaxed);
  read_during_capture("reader in global mode", cudaStreamCaptureModeGlobal);
}
