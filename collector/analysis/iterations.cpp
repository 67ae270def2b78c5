#include "analysis/iterations.hpp"

#include "analysis/timing.hpp"

namespace kernscope::analysis {
namespace {

// No launch or read-back takes this long, so more idle time than both is the program's own.
constexpr Ns max_latency = 1'000'000, max_latency_per_operation = 200'000;

void offer(IterationSeries::Peak& peak, std::int64_t iteration, double value) {
  peak.sum += value;
  if (value <= peak.value) return;
  peak.value = value;
  peak.iteration = iteration;
}

}  // namespace

Bound Iteration::bound() const {
  if (load.operations == 0) return Bound::host;
  if (std::min(load.work_time, time - idle) >= time - time / 2) return Bound::work;
  const bool waits_long = idle > max_latency && idle / load.operations > max_latency_per_operation;
  return waits_long ? Bound::host : Bound::latency;
}

IterationSeries::IterationSeries(IterationFile file)
    : file_(std::move(file)), kept_(file_ ? std::make_unique<Pages>(*file_) : nullptr) {}

void IterationSeries::add(const Iteration& iteration) {
  const std::int64_t number = ++sums_.count;
  const Bound bound = iteration.bound();
  ++sums_.count_by_bound[static_cast<std::size_t>(bound)];
  accumulate(sums_.time_by_bound[bound], iteration.time);
  accumulate(sums_.kernel_time, iteration.load.kernel_time);
  accumulate(sums_.copy_time, iteration.load.copy_time);
  accumulate(sums_.idle, iteration.idle);
  offer(sums_.kernel_peak, number, static_cast<double>(iteration.load.kernel_time));
  offer(sums_.block_peak, number, static_cast<double>(iteration.load.blocks));
  if (iteration.frontier) offer(sums_.frontier_peak, number, *iteration.frontier);
  if (kept_) kept_->push_back(iteration);
}

}  // namespace kernscope::analysis
