#pragma once

#include <condition_variable>
#include <deque>
#include <future>
#include <mutex>
#include <thread>

namespace kernscope {

/// Runs jobs in the order given, on a thread that lives only while there are some. Where the system
/// grants no thread, each runs at once. Its destructor awaits the job at hand and drops the rest,
/// so declare it after what the jobs use.
class Worker {
 public:
  Worker() = default;
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker();

  /// The future has the job's result, or what it threw. One thread at a time may call this.
  template <typename Job>
  auto run(Job job) {
    std::packaged_task<std::invoke_result_t<Job>()> task(std::move(job));
    auto result = task.get_future();
    enqueue(std::packaged_task<void()>(std::move(task)));
    return result;
  }

 private:
  void enqueue(std::packaged_task<void()> job);
  void serve();

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::packaged_task<void()>> jobs_;
  bool is_serving_ = false, stops_ = false;
  std::thread thread_;
};

}  // namespace kernscope
