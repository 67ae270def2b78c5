#include "trace/flusher.hpp"

#include <linux/futex.h>
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>

#include "trace/api_tracing.hpp"
#include "trace/clock_reads.hpp"
#include "trace/own_threads.hpp"
#include "trace/sandbox.hpp"
#include "trace/spool_file.hpp"
#include "trace/thread_state.hpp"

namespace kernscope::trace {
namespace {

// Early flushes come sooner, so that a mode which does not work is left early.
constexpr std::int64_t first_period_ms = 60, period_ms = 500;

constinit std::atomic<pid_t> owner{0};
constinit std::atomic<std::uint32_t> finals_asked{0}, finals_done{0};

bool is_owner() {
  return !must_keep_still() && owner == getpid();
}

void sleep_while(std::atomic<std::uint32_t>& word, std::uint32_t value, std::int64_t ms) {
  const timespec timeout{ms / 1000, ms % 1000 * 1'000'000};
  syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, value, &timeout);
}

void wake(std::atomic<std::uint32_t>& word) {
  syscall(SYS_futex, &word, FUTEX_WAKE_PRIVATE, INT32_MAX);
}

void write_clock_pair() {
  const spool::ClockPair pair = spool::read_clock_pair(session()->ticks_are_tsc, [] {
    std::uint64_t ns = 0;
    cupti.GetTimestamp(&ns);
    return static_cast<std::int64_t>(ns);
  });
  Control()->write(spool::CuptiClock{{.type = spool::Type::cupti_clock}, pair});
}

void flush(bool for_good) {
  spool::ProcessHeader& header = *process_header();
  write_clock_pair();
  // A forced flush hands over running kernels without their times, so it is kept for the end.
  cupti.ActivityFlushAll(for_good ? CUPTI_ACTIVITY_FLAG_FLUSH_FORCED : 0);
  std::size_t dropped = 0;
  if (cupti.ActivityGetNumDroppedRecords(nullptr, 0, &dropped) == CUPTI_SUCCESS) {
    header.dropped_by_cupti += dropped;
  }
  if (for_good) {
    header.gpu_state = spool::GpuState::flushed;
  } else if (header.wants_full_mode.exchange(false)) {
    trace_calls(spool::ApiMode::full);
  }
}

void* run(void* /*unused*/) {
  for (std::int64_t wait_ms = first_period_ms;; wait_ms = std::min(2 * wait_ms, period_ms)) {
    sleep_while(finals_asked, finals_done, wait_ms);
    const std::uint32_t asked = finals_asked;
    const bool for_good = asked != finals_done;
    // After the last flush the program may be tearing CUDA down.
    const bool running = process_header()->gpu_state == spool::GpuState::recording;
    if (cupti.usable && (for_good || (running && !session()->closed))) flush(for_good);
    finals_done = asked;
    if (for_good) wake(finals_done);
    exit_if_only_own_threads_remain();
  }
}

}  // namespace

bool start_flusher() {
  write_clock_pair();
  // The program's signals are for its own threads.
  sigset_t all, previous;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &previous);
  pthread_t thread{};
  const bool started = pthread_create(&thread, nullptr, run, nullptr) == 0;
  pthread_sigmask(SIG_SETMASK, &previous, nullptr);
  if (!started) return false;
  pthread_detach(thread);
  owner = getpid();
  return true;
}

void flush_for_good(std::int64_t deadline_ms) {
  if (!is_owner()) return;
  const int saved_errno = errno;
  flush_clock_reads();
  const std::uint32_t ticket = ++finals_asked;
  wake(finals_asked);
  const std::int64_t deadline = spool::clock_ns(CLOCK_MONOTONIC) + deadline_ms * 1'000'000;
  for (std::uint32_t done = finals_done;
       done < ticket && spool::clock_ns(CLOCK_MONOTONIC) < deadline; done = finals_done) {
    sleep_while(finals_done, done, 100);
  }
  errno = saved_errno;
}

void resume_flushing() {
  if (is_owner()) process_header()->gpu_state = spool::GpuState::recording;
}

}  // namespace kernscope::trace
