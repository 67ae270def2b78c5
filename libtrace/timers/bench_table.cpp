// A benchmark's results as text.
#include <algorithm>
#include <cinttypes>
#include <span>

#include "kernscope/kernscope.h"
#include "timers/basics.hpp"
#include "timers/text.hpp"

namespace kernscope::timers {
namespace {

using Result = kernscope_bench_result;

const char* remark_on(int status) {
  switch (status) {
    case KERNSCOPE_BENCH_QUIET:
    case KERNSCOPE_BENCH_STEADY: return nullptr;
    case KERNSCOPE_BENCH_OUT_OF_TIME: return "stopped at its limit before the noise had settled";
    case KERNSCOPE_BENCH_BAD_ARGUMENT: return "no function, or an option is negative or NaN";
    case KERNSCOPE_BENCH_ABORTED: return "the function failed";
    case KERNSCOPE_BENCH_CAPTURING: return "a graph is being captured";
    case KERNSCOPE_BENCH_FAILED: return "CUDA failed";
    default: return "not run";
  }
}

bool ran_on_gpu(const Result& result) {
  return is_measured(result.gpu.median_ns);
}

bool has_gpu_work(const Result& result) {
  return ran_on_gpu(result) && result.no_work == 0;
}

void add_result(Text& text, const Result& result, bool with_size) {
  if (with_size) text.add("%12" PRId64, result.size);
  text.add("%9" PRId64, result.samples);
  const kernscope_estimate& main = ran_on_gpu(result) ? result.gpu : result.host;
  for (const double ns : {result.host.median_ns, result.gpu.median_ns, main.low_ns, main.high_ns}) {
    text.add_time(ns);
  }
  is_measured(main.noise) ? text.add("%7.1f%%", 100 * main.noise) : text.add("%8s", "-");
  text.add_rates(result.bytes_per_second, result.edges_per_second);
  if (is_measured(result.share_of_peak)) text.add("  %.0f%% of peak", 100 * result.share_of_peak);
  if (ran_on_gpu(result) && result.held == 0) text.add("  (with launch latency)");
  if (result.no_work != 0) text.add("  (no work seen on this stream)");
  if (const char* remark = remark_on(result.status)) text.add("  (%s)", remark);
  if (result.cuda_error != 0) text.add("  (error %d)", result.cuda_error);
  text.add("\n");
}

void add_launch_cost(Text& text, std::span<const Result> results) {
  const Result* first_free = nullptr;
  for (const Result& result : results) {
    const bool smallest = first_free == nullptr || result.size < first_free->size;
    if (has_gpu_work(result) && result.launch_bound == 0 && smallest) first_free = &result;
  }
  if (first_free != nullptr) {
    text.add("Launch cost is under a tenth of the GPU time from size %" PRId64 " on.\n",
             first_free->size);
  } else if (std::ranges::any_of(results, has_gpu_work)) {
    text.add("Launch cost is over a tenth of the GPU time even at the largest size.\n");
  }
}

}  // namespace
}  // namespace kernscope::timers

char* kernscope_bench_table(const char* name, const kernscope_bench_result* results, size_t count) {
  using namespace kernscope::timers;
  const std::span all(results, results != nullptr ? count : 0);
  const bool with_size = std::ranges::any_of(all, [](const Result& one) { return one.size != 0; });
  Text text;
  text.add_name(name);
  text.add(": medians%s\n", !all.empty() && all[0].cold_l2 != 0 ? ", with a cold L2 cache" : "");
  if (with_size) text.add("%12s", "Size");
  text.add("%9s%10s%10s%20s%8s\n", "Samples", "Host", "GPU", "95% interval", "Noise");
  for (const Result& result : all) add_result(text, result, with_size);
  if (all.size() > 1) add_launch_cost(text, all);
  return text.release();
}
