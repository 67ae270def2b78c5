#include "model/host_work.hpp"

#include <atomic>
#include <condition_variable>
#include <limits>
#include <map>
#include <mutex>

#include "model/thread.hpp"

namespace kernscope::sim {
namespace {

constexpr Nanos never = std::numeric_limits<Nanos>::max();

struct Job {
  std::function<void()> run;
  Nanos due;
};

struct Backlog {
  std::mutex mutex;
  std::condition_variable changed;
  std::multimap<Nanos, Job> jobs;  // A job stays here while it runs.
  std::atomic<Nanos> earliest = never;
  std::once_flag helper_started;

  void publish() {
    earliest = jobs.empty() ? never : jobs.begin()->first;
    changed.notify_all();
  }
};

void run_jobs() {
  auto& backlog = immortal<Backlog>();
  std::unique_lock lock(backlog.mutex);
  for (;;) {
    backlog.changed.wait(lock, [&] { return !backlog.jobs.empty(); });
    const auto first = backlog.jobs.begin();
    if (const Nanos early = first->second.due - now(); early > 0) {
      backlog.changed.wait_for(lock, std::chrono::nanoseconds(early));
      continue;
    }
    lock.unlock();
    first->second.run();
    lock.lock();
    backlog.jobs.erase(first);
    backlog.publish();
  }
}

}  // namespace

void defer(Nanos order, std::function<void()> job, Nanos due) {
  auto& backlog = immortal<Backlog>();
  std::call_once(backlog.helper_started, start_helper_thread, run_jobs);
  const std::lock_guard lock(backlog.mutex);
  backlog.jobs.emplace(order, Job{std::move(job), due});
  backlog.publish();
}

bool host_work_pending(Nanos up_to) {
  return immortal<Backlog>().earliest <= up_to;
}

void await_host_work(Nanos up_to) {
  if (!host_work_pending(up_to)) return;
  auto& backlog = immortal<Backlog>();
  std::unique_lock lock(backlog.mutex);
  backlog.changed.wait(lock, [&] { return !host_work_pending(up_to); });
}

}  // namespace kernscope::sim
