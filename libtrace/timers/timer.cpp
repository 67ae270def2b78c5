// One timer, from its beginning to the reading of its times.
#include <utility>

#include "kernscope/layers.h"
#include "timers/phases.hpp"
#include "timers/pool.hpp"
#include "timers/table.hpp"

using namespace kernscope::timers;

struct kernscope_timer : Sample {
  CUstream stream = nullptr;
  Pool* pool = nullptr;
  pthread_t thread{};
  kernscope_timer* outer = nullptr;
  std::int64_t began_ns = 0;
  double host_ns = 0;
  std::atomic<bool> ended{false};
};

namespace {

using Timer = kernscope_timer;

// The thread holds each of its timers until it has ended that timer's range.
constinit thread_local Timer* innermost = nullptr;

// The context is current.
void record_start(Timer& timer, Pool* pool, CUstream stream) {
  Outcome outcome = Outcome::lost;
  timer.pool = pool;
  timer.events = pool != nullptr ? pool->take(outcome) : nullptr;
  if (timer.late) timer.before_start_ns = static_cast<double>(now_ns() - timer.began_ns);
  if (timer.events != nullptr) {
    const bool recorded = driver.cuEventRecord(timer.events->start, stream) == CUDA_SUCCESS;
    outcome = recorded ? Outcome::pending : Outcome::lost;
  }
  timer.outcome = outcome;
}

void drop_events(Timer& timer) {
  if (timer.events != nullptr) timer.pool->give_back(std::exchange(timer.events, nullptr));
}

void start_on_gpu(Timer& timer) {
  const Unrecorded unrecorded;
  Context context = context_of(timer.stream);
  // The runtime gives a new thread this context, unless the thread picks another.
  if (!context && is_default(timer.stream)) context = Pool::default_context();
  if (!context) return;
  const Entered entered(context);
  const Relaxed relaxed;
  if (is_captured(timer.stream)) {
    timer.outcome = Outcome::captured;
  } else {
    record_start(timer, Pool::of(context, read_timers_at_exit), timer.stream);
  }
}

// The start was missed, as the context was not there yet. An event on an idle stream ties the
// present to the GPU's clock, and the host's clock covers the time up to it.
void start_late(Timer& timer, const Context& context) {
  drop_events(timer);
  timer.late = true;
  timer.outcome = Outcome::lost;
  Pool* pool = Pool::of(context, read_timers_at_exit);
  CUstream idle = pool != nullptr ? pool->idle_stream() : nullptr;
  if (idle != nullptr) record_start(timer, pool, idle);
}

Outcome record_stop(Timer& timer, const Context& context) {
  if (is_captured(timer.stream)) return Outcome::captured;
  if (timer.pool == nullptr || timer.pool->context() != context) start_late(timer, context);
  if (timer.outcome != Outcome::pending) return timer.outcome;
  const bool recorded = driver.cuEventRecord(timer.events->stop, timer.stream) == CUDA_SUCCESS;
  return recorded ? Outcome::pending : Outcome::lost;
}

bool can_stop(const Timer& timer) {
  if (timer.stream == CU_STREAM_PER_THREAD) return pthread_equal(timer.thread, pthread_self()) != 0;
  // A reset takes the stream with it.
  return is_default(timer.stream) || timer.pool == nullptr || !timer.pool->is_destroyed();
}

void conclude(Timer& timer, Outcome outcome) {
  timer.outcome = outcome;
  count_call(*timer.row, outcome, timer.host_ns, timer.amounts);
  if (outcome == Outcome::pending) return timer.pool->add(timer);
  drop_events(timer);
}

void stop_on_gpu(Timer& timer) {
  if (timer.outcome != Outcome::no_gpu && timer.outcome != Outcome::pending) {
    return conclude(timer, timer.outcome);
  }
  const Unrecorded unrecorded;
  const bool stoppable = can_stop(timer);
  const Context context = stoppable ? context_of(timer.stream) : Context{};
  if (!context) {
    // With its pool alive, the thread has simply not used CUDA.
    const bool lost = timer.pool != nullptr && !(stoppable && timer.pool->is_alive());
    return conclude(timer, lost ? Outcome::lost : Outcome::no_gpu);
  }
  const Entered entered(context);
  const Relaxed relaxed;
  conclude(timer, record_stop(timer, context));
}

// A timer that was ended by another thread keeps its range until now.
void leave_ended_timers() {
  while (innermost != nullptr && innermost->ended) {
    Timer* timer = std::exchange(innermost, innermost->outer);
    note_sinks.timer = innermost != nullptr ? &innermost->amounts : nullptr;
    kernscope_phase_leave(reinterpret_cast<std::uintptr_t>(timer));
    timer->let_go();
  }
}

}  // namespace

kernscope_timer* kernscope_timer_begin(const char* name, void* stream) {
  const Unnoticed unnoticed;
  leave_ended_timers();
  Timer* timer = allocate<Timer>();
  if (timer == nullptr) return nullptr;
  kernscope_phase_enter(name, reinterpret_cast<std::uintptr_t>(timer));
  timer->holders = 2;
  timer->row = &find_row(innermost != nullptr ? innermost->row : nullptr, name);
  timer->stream = static_cast<CUstream>(stream);
  timer->thread = pthread_self();
  timer->outer = std::exchange(innermost, timer);
  note_sinks.timer = &timer->amounts;
  if (has_driver()) start_on_gpu(*timer);
  timer->began_ns = now_ns();
  return timer;
}

void kernscope_timer_end(kernscope_timer* timer) {
  if (timer == nullptr || timer->ended) return;
  timer->host_ns = static_cast<double>(now_ns() - timer->began_ns);
  const Unnoticed unnoticed;
  if (has_driver()) {
    stop_on_gpu(*timer);
  } else {
    // After a fork the pool's lock may be held for ever, so the events stay where they are.
    if (timer->outcome == Outcome::pending) timer->outcome = Outcome::lost;
    count_call(*timer->row, timer->outcome, timer->host_ns, timer->amounts);
  }
  // Out of turn, as among tasks, its range must not wait for the later timers.
  if (timer != innermost && pthread_equal(timer->thread, pthread_self()) != 0) {
    kernscope_phase_leave(reinterpret_cast<std::uintptr_t>(timer));
  }
  timer->ended = true;
  leave_ended_timers();
}

double kernscope_timer_host_ns(kernscope_timer* timer) {
  kernscope_timer_end(timer);
  return timer != nullptr ? timer->host_ns : not_measured;
}

double kernscope_timer_gpu_ns(kernscope_timer* timer) {
  if (timer == nullptr) return not_measured;
  kernscope_timer_end(timer);
  const Unnoticed unnoticed;
  if (timer->outcome == Outcome::pending && has_driver()) timer->pool->wait(timer);
  return timer->outcome == Outcome::measured ? timer->gpu_ns : not_measured;
}

void kernscope_timer_release(kernscope_timer* timer) {
  kernscope_timer_end(timer);
  if (timer != nullptr) timer->let_go();
}
