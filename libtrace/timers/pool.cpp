#include "timers/pool.hpp"

#include <unistd.h>

#include <algorithm>
#include <mutex>
#include <utility>

namespace kernscope::timers {
namespace {

constinit Mutex creation_mutex;
constinit std::atomic<Pool*> pools{nullptr};

Pool* find_pool(const Context& context) {
  Pool* pool = pools;
  while (pool != nullptr && pool->context() != context) pool = pool->next();
  return pool;
}

EventPair* create_pair() {
  EventPair* pair = allocate<EventPair>();
  if (pair != nullptr && driver.cuEventCreate(&pair->start, CU_EVENT_DEFAULT) == CUDA_SUCCESS) {
    if (driver.cuEventCreate(&pair->stop, CU_EVENT_DEFAULT) == CUDA_SUCCESS) return pair;
    driver.cuEventDestroy(pair->start);
  }
  std::free(pair);
  return nullptr;
}

}  // namespace

Pool* Pool::of(const Context& live, void (*on_creation)()) {
  if (Pool* known = find_pool(live)) return known;
  const std::lock_guard lock(creation_mutex);
  if (Pool* known = find_pool(live)) return known;
  Pool* pool = allocate<Pool>();
  if (pool == nullptr) return nullptr;
  pool->context_ = live;
  pool->is_primary_ = driver.cuCtxGetDevice(&pool->device_) == CUDA_SUCCESS &&
                      primary_context(pool->device_) == live;
  pool->next_ = pools;
  pools = pool;
  on_creation();
  return pool;
}

Context Pool::default_context() {
  for (const Pool* pool = pools; pool != nullptr; pool = pool->next_) {
    if (pool->is_primary_ && pool->device_ == 0 && pool->is_alive()) return pool->context_;
  }
  return primary_context(0);
}

Pool* Pool::first() {
  return pools;
}

void Pool::forget_all() {
  creation_mutex.reset();
  pools = nullptr;
}

bool Pool::is_alive() const {
  if (current_context() == context_) return true;
  // A device's primary context keeps its handle through a reset.
  unsigned long long id = 0;
  return is_primary_ && has_primary_context(device_) &&
         driver.cuCtxGetId(context_.handle, &id) == CUDA_SUCCESS && id == context_.id;
}

bool Pool::is_destroyed() const {
  return is_primary_ && !is_alive();
}

EventPair* Pool::take(Outcome& why_not) {
  const std::lock_guard lock(mutex_);
  if (free_ == nullptr && pairs_ == max_pairs) {
    settle_oldest();
    // The oldest may be stuck on a slow stream, so the others get their turn.
    if (free_ == nullptr && oldest_ != nullptr) push(pop());
  }
  if (free_ != nullptr) return std::exchange(free_, free_->next);
  why_not = pairs_ == max_pairs ? Outcome::pool_full : Outcome::lost;
  EventPair* pair = pairs_ < max_pairs ? create_pair() : nullptr;
  pairs_ += pair != nullptr;
  return pair;
}

void Pool::give_back(EventPair* events) {
  const std::lock_guard lock(mutex_);
  events->next = std::exchange(free_, events);
}

CUstream Pool::idle_stream() {
  const std::lock_guard lock(mutex_);
  if (idle_stream_ == nullptr &&
      driver.cuStreamCreate(&idle_stream_, CU_STREAM_NON_BLOCKING) != CUDA_SUCCESS) {
    idle_stream_ = nullptr;
  }
  return idle_stream_;
}

void Pool::add(Sample& sample) {
  const std::lock_guard lock(mutex_);
  settle_oldest();
  ++sample.holders;
  sample.ticket = ++tickets_;
  push(&sample);
}

void Pool::wait(const Sample* only) {
  if (!is_alive()) return;
  const Entered entered(context_);
  const Relaxed relaxed;
  std::uint64_t last_ticket = 0;
  bool failed = false;
  while (CUevent event = next_to_await(only, last_ticket)) {
    if (failed) return;
    failed = driver.cuEventSynchronize(event) != CUDA_SUCCESS;
  }
}

void Pool::poll_until(std::int64_t deadline_ns) {
  const Unrecorded unrecorded;
  if (!is_alive()) return;
  const Entered entered(context_);
  const Relaxed relaxed;
  for (;; usleep(1000)) {
    const std::lock_guard lock(mutex_);
    settle_all();
    if (oldest_ == nullptr || now_ns() >= deadline_ns) return;
  }
}

// Caches can beat the memory's peak, but not tenfold.
bool Pool::is_too_fast(const Sample& sample) {
  if (sample.amounts.bytes <= 0) return false;
  if (peak_bandwidth_ == 0) peak_bandwidth_ = peak_bandwidth();
  return sample.amounts.bytes > 10 * peak_bandwidth_ * sample.gpu_ns / 1e9;
}

// Reads the sample's events if they are ready, and takes them back.
bool Pool::settle(Sample& sample) {
  EventPair& events = *sample.events;
  CUresult result = driver.cuEventQuery(events.stop);
  double ns = 0;
  if (result == CUDA_SUCCESS) result = elapsed_ns(events.start, events.stop, ns);
  if (result == CUDA_ERROR_NOT_READY) return false;
  if (result == CUDA_SUCCESS) {
    sample.gpu_ns = sample.before_start_ns + std::max(ns, 0.0);
    add_gpu_time(*sample.row, sample.gpu_ns, sample.late, is_too_fast(sample), sample.amounts);
  }
  events.next = std::exchange(free_, &events);
  sample.outcome = result == CUDA_SUCCESS ? Outcome::measured : Outcome::lost;
  return true;
}

void Pool::settle_oldest() {
  while (oldest_ != nullptr && settle(*oldest_)) pop()->let_go();
}

void Pool::settle_all() {
  newest_ = nullptr;
  for (Sample* rest = std::exchange(oldest_, nullptr); rest != nullptr;) {
    Sample* sample = std::exchange(rest, rest->next);
    settle(*sample) ? sample->let_go() : push(sample);
  }
}

Sample* Pool::pop() {
  if (oldest_ == newest_) newest_ = nullptr;
  return std::exchange(oldest_, oldest_->next);
}

void Pool::push(Sample* sample) {
  sample->next = nullptr;
  (newest_ != nullptr ? newest_->next : oldest_) = sample;
  newest_ = sample;
}

// The newest comes first, since waiting for it completes all others on its stream.
CUevent Pool::next_to_await(const Sample* only, std::uint64_t& last_ticket) {
  const Unrecorded unrecorded;
  const std::lock_guard lock(mutex_);
  if (last_ticket == 0) last_ticket = tickets_;
  settle_all();
  const Sample* found = nullptr;
  for (const Sample* sample = oldest_; sample != nullptr; sample = sample->next) {
    if (only != nullptr ? sample == only : sample->ticket <= last_ticket) found = sample;
  }
  if (found == nullptr) return nullptr;
  const bool stop_reached = found->late && driver.cuEventQuery(found->events->stop) == CUDA_SUCCESS;
  return stop_reached ? found->events->start : found->events->stop;
}

}  // namespace kernscope::timers
