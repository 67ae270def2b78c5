#pragma once

#include "trace/guest.hpp"
#include "trace/stack_memo.hpp"
#include "trace/writer.hpp"

namespace kernscope::trace {

/// The outermost CUDA call that a thread is in.
struct OpenCall {
  const void* function = nullptr;  // Its entry in the call table; null if there is none.
  spool::Tick start = 0;
  std::uint32_t inner_correlation = 0;
  spool::Slot site = spool::no_site;
};

struct StreamId {
  std::int32_t context = -1, stream = -1;
};

struct CachedStream {
  const void* handle = nullptr;
  std::uint32_t current_context = 0;
  std::uint32_t generation = 0;
  StreamId id;
};

struct ThreadState {
  spool::Tick now() const { return spool::read_tick(ticks_are_tsc); }

  bool ticks_are_tsc = false;
  std::uint64_t capture_range_hash = 0;
  std::int32_t capture_depth = -1;  // Of the open capture range, in the next domain.
  std::uint8_t capture_domain = 0;
  std::int32_t sync_depth = 0, open_ranges = 0;  // Counted over all domains.
  OpenCall call;
  bool in_own_call = false;
  struct {
    std::int32_t left = 0, pause = 0;
  } cost_samples[spool::Cost::parts];
  void* last_context = nullptr;
  std::uint32_t last_context_id = 0;
  std::int32_t depths[spool::max_domains] = {};
  CachedStream streams[64];
  Writer writer;
  StackMemos call_stacks;
};

namespace detail {
// NOLINTNEXTLINE(bugprone-dynamic-static-initializers): constinit rules that out.
extern constinit thread_local ThreadState* thread_state __attribute__((tls_model("initial-exec")));
ThreadState* start_thread();
}  // namespace detail

/// Null if this process does not record.
inline ThreadState* this_thread() {
  ThreadState* state = detail::thread_state;
  return state != nullptr ? state : detail::start_thread();
}

/// At load time, while keys are free that need no memory.
void create_thread_end_key();

/// Has what this thread holds spooled and freed when it ends.
void watch_for_thread_end();

/// The process's control writer, locked for as long as this lives.
class Control {
 public:
  Control();
  Writer* operator->() const;

 private:
  Locked locked_;
};

void switch_capture(spool::Tick tick, bool on, bool by_range);

/// Passes a sentence to the user's report.
__attribute__((format(printf, 2, 3))) void report_problem(spool::Problem::What what,
                                                          const char* format, ...);

void restart_threads_after_fork();

}  // namespace kernscope::trace
