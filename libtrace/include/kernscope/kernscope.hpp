// Phases, timers, notes and benchmarks for C++14 and later (docs/timers.md). Link with -lkernscope.
#pragma once

#include <exception>
#include <string>
#include <type_traits>
#include <vector>

#include "kernscope.h"

#define KERNSCOPE_JOIN_TOKENS(first, second) first##second
#define KERNSCOPE_JOIN(first, second) KERNSCOPE_JOIN_TOKENS(first, second)

// Unlike the classes and functions, these three do not evaluate their arguments when compiled out.
#ifdef KERNSCOPE_DISABLE
#define KERNSCOPE_PHASE(name) KERNSCOPE_UNEVALUATED(name)
#define KERNSCOPE_TIMER(...) KERNSCOPE_UNEVALUATED(::kernscope::Timer(__VA_ARGS__))
#define KERNSCOPE_NOTE(name, value) kernscope_note(name, value)
#else
#define KERNSCOPE_PHASE(name) const ::kernscope::Phase KERNSCOPE_JOIN(kernscope_, __LINE__)(name)
#define KERNSCOPE_TIMER(...) ::kernscope::Timer KERNSCOPE_JOIN(kernscope_, __LINE__)(__VA_ARGS__)
#define KERNSCOPE_NOTE(name, value) ::kernscope::note(name, value)
#endif

namespace kernscope {
// The files of one program may be compiled in different ways, and must not share inline functions.
#if defined(KERNSCOPE_DISABLE)
inline namespace disabled {
#elif defined(CUDA_API_PER_THREAD_DEFAULT_STREAM)
inline namespace per_thread_stream {
#else
inline namespace legacy_stream {
#endif

/// A name given as a literal or a string. The library copies it.
class Name {
 public:
  Name(const char* text) : text_(text) {}
  Name(const std::string& text) : text_(text.c_str()) {}
  const char* c_str() const { return text_; }

 private:
  const char* text_;
};

namespace detail {

inline void* stream_or_default(void* stream) {
  return stream != nullptr ? stream : KERNSCOPE_DEFAULT_STREAM;
}

inline std::string take_text(char* text) {
  std::string copy = text != nullptr ? text : "";
  kernscope_free(text);
  return copy;
}

}  // namespace detail

/// A named NVTX range that lasts as long as the object.
class Phase {
 public:
  explicit Phase(Name name) { kernscope_phase_begin(name.c_str()); }
  ~Phase() { kernscope_phase_end(); }
  Phase(const Phase&) = delete;
  Phase& operator=(const Phase&) = delete;
};

/// A phase that is also timed, on the host and on a stream, which must outlive it.
class Timer {
 public:
  explicit Timer(Name name, void* stream = nullptr)
      : timer_(kernscope_timer_begin(name.c_str(), detail::stream_or_default(stream))) {}
  ~Timer() { kernscope_timer_release(timer_); }
  Timer(const Timer&) = delete;
  Timer& operator=(const Timer&) = delete;

  /// Ends it before its scope does. So does asking for a time.
  void stop() { kernscope_timer_end(timer_); }
  double host_ns() { return kernscope_timer_host_ns(timer_); }

  /// Waits for the timed work. NaN if there is no GPU time.
  double gpu_ns() { return kernscope_timer_gpu_ns(timer_); }

 private:
  kernscope_timer* timer_;
};

/// Attaches a number to the thread's open phase or, outside any, to the run.
template <class Number>
void note(Name name, Number value) {
  const bool wraps = std::is_unsigned<Number>::value && static_cast<int64_t>(value) < 0;
  if (std::is_integral<Number>::value && !wraps) {
    kernscope_note_integer(name.c_str(), static_cast<int64_t>(value));
    return;
  }
  kernscope_note(name.c_str(), static_cast<double>(value));
}

using TimerRow = kernscope_timer_row;

/// Waits for the GPU work of the timers that have ended, as the next four do.
inline void wait_for_timers() {
  kernscope_timers_wait();
}

inline std::vector<TimerRow> timer_rows() {
  std::vector<TimerRow> rows;
  for (;;) {
    const size_t count = kernscope_timers_rows(rows.data(), rows.size());
    const bool complete = count <= rows.size();
    rows.resize(count);
    if (complete) return rows;
  }
}

inline std::string timer_table() {
  return detail::take_text(kernscope_timers_table());
}

inline void print_timers() {
  kernscope_timers_print();
}

inline void reset_timers() {
  kernscope_timers_reset();
}

inline void print_timers_at_exit(bool enabled) {
  kernscope_timers_print_at_exit(enabled ? 1 : 0);
}

using BenchOptions = kernscope_bench_options;
using BenchResult = kernscope_bench_result;

namespace detail {

// Carries an exception round the library, which has a stream to release first.
template <class Callable>
struct BenchCall {
  Callable& callable;
  std::exception_ptr thrown;

  static int run(void* user, int64_t size) {
    auto& call = *static_cast<BenchCall*>(user);
#ifdef __cpp_exceptions
    try {
      call.callable(size);
    } catch (...) {
      call.thrown = std::current_exception();
    }
#else
    call.callable(size);
#endif
    return call.thrown ? 1 : 0;
  }
};

template <class Callable>
void bench(Name name, Callable callable, const int64_t* sizes, size_t count, BenchOptions options,
           BenchResult* results) {
  BenchCall<Callable> call{callable, nullptr};
  options.stream = stream_or_default(options.stream);
  kernscope_bench(name.c_str(), &BenchCall<Callable>::run, &call, sizes, count, &options, results);
  if (call.thrown) std::rethrow_exception(call.thrown);
}

}  // namespace detail

/// Times `callable()`, which enqueues work and need not wait for it.
template <class Callable>
BenchResult bench(Name name, Callable&& callable, const BenchOptions& options = {}) {
  BenchResult result{};
  const auto call = [&](int64_t) { callable(); };
  detail::bench(name, call, nullptr, 0, options, &result);
  return result;
}

/// Times `callable(size)` for each size.
template <class Callable>
std::vector<BenchResult> bench(Name name, const std::vector<int64_t>& sizes, Callable&& callable,
                               const BenchOptions& options = {}) {
  std::vector<BenchResult> results(sizes.size());
  const auto call = [&](int64_t size) { callable(size); };
  if (sizes.empty()) return results;
  detail::bench(name, call, sizes.data(), sizes.size(), options, results.data());
  return results;
}

inline std::string bench_table(Name name, const std::vector<BenchResult>& results) {
  return detail::take_text(kernscope_bench_table(name.c_str(), results.data(), results.size()));
}

}  // namespace
}  // namespace kernscope
