// The events of one context, and the timers that wait for theirs to be read.
#pragma once

#include "timers/driver.hpp"
#include "timers/rows.hpp"

namespace kernscope::timers {

struct EventPair {
  CUevent start = nullptr, stop = nullptr;
  EventPair* next = nullptr;
};

/// The part of a timer that a pool completes. It is the start of a block from malloc.
struct Sample {
  Row* row = nullptr;
  EventPair* events = nullptr;
  Amounts amounts;
  bool late = false;
  double before_start_ns = 0;  // Of a late one: the host's time up to its start event.
  double gpu_ns = not_measured;
  std::atomic<Outcome> outcome{Outcome::no_gpu};
  std::atomic<int> holders{0};
  std::uint64_t ticket = 0;
  Sample* next = nullptr;

  void let_go() {
    if (--holders == 0) std::free(this);
  }
};

/// A destroyed context's handles crash the driver, so members that call CUDA need the pool's
/// context to be current, unless they say otherwise. Pools are never freed.
class Pool {
 public:
  static constexpr int max_pairs = 4096;

  /// Null without memory. A new pool calls `on_creation`.
  static Pool* of(const Context& live, void (*on_creation)());

  /// The live primary context of device 0, if any.
  static Context default_context();

  /// All pools, through next().
  static Pool* first();
  static void forget_all();
  Pool* next() const { return next_; }

  const Context& context() const { return context_; }

  /// These two need no context. Both are false for one that is neither primary nor current, as
  /// there is no safe way to ask.
  bool is_alive() const;
  bool is_destroyed() const;

  /// Null if too many are in use, or on failure.
  EventPair* take(Outcome& why_not);

  /// Needs no context.
  void give_back(EventPair* events);

  /// A stream that no work delays, or null.
  CUstream idle_stream();

  /// Takes over a sample whose events have been recorded, and reads older ones that are ready.
  void add(Sample& sample);

  /// These two need no context. The first waits for one sample, or for all that are here now.
  void wait(const Sample* only);
  void poll_until(std::int64_t deadline_ns);

 private:
  bool is_too_fast(const Sample& sample);
  bool settle(Sample& sample);
  void settle_oldest();
  void settle_all();
  Sample* pop();
  void push(Sample* sample);
  CUevent next_to_await(const Sample* only, std::uint64_t& last_ticket);

  Context context_;
  CUdevice device_ = 0;
  bool is_primary_ = false;
  Pool* next_ = nullptr;

  Mutex mutex_;  // Guards the rest. It is never held during a wait or an enqueue.
  EventPair* free_ = nullptr;
  int pairs_ = 0;
  double peak_bandwidth_ = 0;  // Asked for when first needed.
  CUstream idle_stream_ = nullptr;
  Sample *oldest_ = nullptr, *newest_ = nullptr;
  std::uint64_t tickets_ = 0;
};

}  // namespace kernscope::timers
