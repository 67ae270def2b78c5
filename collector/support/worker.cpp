#include "support/worker.hpp"

namespace kernscope {
namespace {

// A merge may hold thousands of recordings, each of which has a worker.
constexpr std::chrono::milliseconds max_idle(20);

}  // namespace

Worker::~Worker() {
  if (!thread_.joinable()) return;
  {
    const std::lock_guard lock(mutex_);
    stops_ = true;
  }
  changed_.notify_one();
  thread_.join();
}

void Worker::enqueue(std::packaged_task<void()> job) {
  std::unique_lock lock(mutex_);
  if (!is_serving_) {
    if (thread_.joinable()) thread_.join();
    try {
      thread_ = std::thread(&Worker::serve, this);
    } catch (const std::system_error&) {
      lock.unlock();
      return job();
    }
    is_serving_ = true;
  }
  jobs_.push_back(std::move(job));
  lock.unlock();
  changed_.notify_one();
}

void Worker::serve() {
  std::unique_lock lock(mutex_);
  while (changed_.wait_for(lock, max_idle, [&] { return stops_ || !jobs_.empty(); }) && !stops_) {
    std::packaged_task<void()> job = std::move(jobs_.front());
    jobs_.pop_front();
    lock.unlock();
    job();
    lock.lock();
  }
  is_serving_ = false;
}

}  // namespace kernscope
