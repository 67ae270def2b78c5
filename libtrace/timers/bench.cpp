// Runs a benchmark: the warm-up, then samples until the stopping rule is met.
#include <algorithm>
#include <utility>

#include "timers/phases.hpp"
#include "timers/rig.hpp"
#include "timers/statistics.hpp"
#include "timers/text.hpp"

namespace kernscope::timers {
namespace {

using Options = kernscope_bench_options;
using Result = kernscope_bench_result;

// A function that waits for the GPU, or fills its queue, is stuck until the hold's time limit. That
// cannot be told from a host that was preempted, except that it keeps happening.
class HoldPolicy {
 public:
  HoldPolicy(bool possible, double call_ns)
      : on_(possible && call_ns < longest_ns / 8), shortest_ns_(1e6 + 4 * call_ns) {}

  bool is_on() const { return on_; }

  std::uint64_t limit_ns() const {
    const double ns = std::min(shortest_ns_ * (1 << 2 * expired_in_a_row_), longest_ns);
    return on_ ? static_cast<std::uint64_t>(ns) : 0;
  }

  void add(bool expired) {
    expired_in_a_row_ = expired ? expired_in_a_row_ + 1 : 0;
    debt_ = std::max(0, debt_ + (expired ? 4 : -1));
    on_ = expired_in_a_row_ < 4 && debt_ < 64;
  }

 private:
  static constexpr double longest_ns = 1e9;  // Less than a display's watchdog allows.

  bool on_;
  double shortest_ns_;
  int expired_in_a_row_ = 0;
  int debt_ = 0;  // Grows if more than a fifth expire.
};

struct Job {
  const char* name;
  kernscope_bench_function function;
  void* user;
  Options options;
};

// One size.
class Run {
 public:
  Run(const Job& job, Result& result) : job_(job), result_(result) {}
  Run(const Run&) = delete;
  ~Run() { std::free(host_ns_); }

  int measure() {
    if (host_ns_ == nullptr) return failure(CUDA_ERROR_OUT_OF_MEMORY);
    if (const std::optional<int> status = warm_up()) return *status;
    const int status = sample();
    if (status < KERNSCOPE_BENCH_NOT_RUN) summarize();
    return status;
  }

 private:
  struct Lap {
    double host_ns;
    Rig::Lap gpu;
    std::optional<int> failure;
  };

  int failure(CUresult error) {
    if (error == CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED) return KERNSCOPE_BENCH_CAPTURING;
    result_.cuda_error = error;
    return KERNSCOPE_BENCH_FAILED;
  }

  Lap lap(const char* phase, std::uint64_t hold_ns) {
    if (rig_) rig_->start(hold_ns);
    if (rig_ && rig_->error() != CUDA_SUCCESS) return {.failure = failure(rig_->error())};
    kernscope_phase_begin(phase);
    amounts_ = {};
    Amounts* outer = std::exchange(note_sinks.bench, &amounts_);
    const std::int64_t start_ns = now_ns();
    const int refusal = job_.function(job_.user, result_.size);
    Lap lap{static_cast<double>(now_ns() - start_ns)};
    note_sinks.bench = outer;
    kernscope_phase_end();
    if (rig_) lap.gpu = rig_->stop();
    if (rig_ && rig_->error() != CUDA_SUCCESS) lap.failure = failure(rig_->error());
    if (refusal != 0) lap.failure = KERNSCOPE_BENCH_ABORTED;
    return lap;
  }

  // The first call may be what starts CUDA or picks the device, so the rig is built after it.
  std::optional<int> warm_up() {
    auto* stream = static_cast<CUstream>(job_.options.stream);
    const auto context = [&] { return has_driver() ? context_of(stream) : Context{}; };
    kernscope_phase_begin("warm-up");
    const bool captured = context() && is_captured(stream);
    kernscope_phase_end();
    if (captured) return KERNSCOPE_BENCH_CAPTURING;
    for (int round = 0; round < job_.options.warm_ups; ++round) {
      const Lap warm = lap("warm-up", 0);
      if (warm.failure) return warm.failure;
      call_ns_ = std::min(call_ns_, warm.host_ns);
      const Context found = rig_ ? Context{} : context();
      if (!found) continue;
      // In a recording, the holding kernel would pass for the program's work.
      rig_.emplace(found, stream, job_.options.cold_l2 != 0,
                   job_.options.with_latency == 0 && !is_recorded());
      rig_->start(0);
      rig_->stop();
    }
    return std::nullopt;
  }

  int sample() {
    HoldPolicy hold(rig_ && rig_->can_hold(), call_ns_);
    StoppingRule rule(job_.options);
    for (std::int64_t began_ns = now_ns();;) {
      const Lap taken = lap(job_.name, hold.limit_ns());
      if (taken.failure) return *taken.failure;
      result_.held = hold.is_on();
      if (hold.is_on()) hold.add(!taken.gpu.held_throughout);
      if (result_.held != 0 && !hold.is_on()) {
        // Samples with and without launch latency must not mix.
        rule = StoppingRule(job_.options);
        count_ = 0;
        total_ = {};
        began_ns = now_ns();
      }
      if (result_.held != 0 && !taken.gpu.held_throughout) continue;
      keep(taken);
      rule.add(rig_ ? taken.gpu.gpu_ns : taken.host_ns);
      const double seconds = static_cast<double>(now_ns() - began_ns) / 1e9;
      if (const std::optional<int> status = rule.verdict(seconds)) return *status;
    }
  }

  void keep(const Lap& taken) {
    host_ns_[count_] = taken.host_ns;
    gpu_ns()[count_++] = taken.gpu.gpu_ns;
    total_.bytes += amounts_.bytes;
    total_.edges += amounts_.edges;
  }

  // The most that a held lap with no work in it usually reads, and a tenth more for drift.
  double empty_lap_ns() {
    constexpr std::uint64_t hold_ns = 100'000'000;
    double laps[15];
    for (double& ns : laps) {
      rig_->start(hold_ns);
      ns = rig_->stop().gpu_ns;
      if (!is_measured(ns)) return not_measured;
    }
    return 1.1 * estimate(laps).high_ns;
  }

  void summarize() {
    result_.samples = static_cast<std::int64_t>(count_);
    result_.host = estimate({host_ns_, count_});
    if (rig_) result_.gpu = estimate({gpu_ns(), count_});
    result_.cold_l2 = rig_ && job_.options.cold_l2 != 0;
    // Without the hold, even an empty stream reads as long as the call takes.
    result_.no_work = result_.held != 0 && result_.gpu.median_ns <= empty_lap_ns();
    if (result_.no_work != 0) return;
    const double ns = (rig_ ? result_.gpu : result_.host).median_ns * static_cast<double>(count_);
    result_.bytes_per_second = per_second(total_.bytes, ns);
    result_.edges_per_second = per_second(total_.edges, ns);
    if (rig_) result_.share_of_peak = result_.bytes_per_second / rig_->peak_bytes_per_second();
  }

  double* gpu_ns() const { return host_ns_ + StoppingRule::max_samples; }

  const Job& job_;
  Result& result_;
  std::optional<Rig> rig_;
  double call_ns_ = std::numeric_limits<double>::infinity();
  Amounts amounts_, total_;
  std::size_t count_ = 0;
  double* host_ns_ =
      static_cast<double*>(std::malloc(2 * StoppingRule::max_samples * sizeof(double)));
};

// False if an option makes no sense.
bool fill_defaults(Options& options) {
  const auto fill = [](auto& value, auto standard) {
    if (value == 0) value = standard;
    return value > 0;
  };
  return fill(options.max_noise, 0.005) && fill(options.min_seconds, 0.5) &&
         fill(options.max_seconds, std::max(15.0, 2 * options.min_seconds)) &&
         fill(options.min_samples, 10) && fill(options.warm_ups, 3);
}

}  // namespace
}  // namespace kernscope::timers

int kernscope_bench(const char* name, kernscope_bench_function function, void* user,
                    const int64_t* sizes, size_t count, const kernscope_bench_options* options,
                    kernscope_bench_result* results) {
  using namespace kernscope::timers;
  if (results == nullptr) return 1;
  if (sizes == nullptr) count = 1;
  Job job{name, function, user, options != nullptr ? *options : Options{}};
  const bool valid = fill_defaults(job.options) && function != nullptr;
  bool failed = false;
  for (std::size_t index = 0; index < count; ++index) {
    Result& result = results[index];
    result = {sizes != nullptr ? sizes[index] : 0,
              0,
              estimate({}),
              estimate({}),
              not_measured,
              not_measured,
              not_measured,
              KERNSCOPE_BENCH_NOT_RUN};
    if (failed) continue;
    result.status = valid ? Run(job, result).measure() : KERNSCOPE_BENCH_BAD_ARGUMENT;
    failed = result.status >= KERNSCOPE_BENCH_NOT_RUN;
  }
  mark_launch_bound({results, count});
  if (job.options.quiet == 0) print_and_free(kernscope_bench_table(name, results, count));
  return failed ? 1 : 0;
}
