#include "record/samples/sampler.hpp"

#include <sys/syscall.h>
#include <unistd.h>

#include <condition_variable>
#include <list>
#include <random>
#include <set>
#include <thread>

#include "record/samples/sampled_thread.hpp"
#include "record/session.hpp"

namespace kernscope::record {
namespace {

using model::Ns;

constexpr Ns shortest_period = 5'000'000, longest_period = 1'000'000'000;
constexpr Ns bystanders_visits = 200'000'000, bystanders_readings = 5'000'000'000;
constexpr int period_over_cost = 200;  // It takes about 0.5% of one core at most.
constexpr int readings_of_a_stretch =
    500;  // Past that many, each e-fold of its length gets so many.
constexpr std::size_t max_threads = 256, max_known_stacks = 16 * 1024;

// On a busy machine this thread would else get its turn mostly when the program waits, and see too
// much waiting. Linux 6.12 and later let a thread with a short time slice go first.
void ask_for_prompt_turns() {
  struct {
    std::uint32_t size, policy;
    std::uint64_t flags;
    std::int32_t nice;
    std::uint32_t priority;
    std::uint64_t slice_ns, deadline, period;
  } attributes{};
  if (syscall(SYS_sched_getattr, 0, &attributes, sizeof attributes, 0) != 0) return;
  attributes.slice_ns = 100'000;
  if (attributes.policy == SCHED_OTHER) syscall(SYS_sched_setattr, 0, &attributes, 0);
}

struct Watched {
  SampledThread thread;
  Ns last_visit = 0;
  Ns owed = 0;  // Time in its own code that no sample stands for yet.

  // The present stretch of its own code.
  spool::Tick stretch = 0;
  Ns stretch_start = 0;
};

}  // namespace

class Sampler::Worker {
 public:
  explicit Worker(const Session& session) : session_(session) {}

  std::vector<Sample> take() {
    const std::lock_guard lock(mutex_);
    return std::exchange(samples_, {});
  }

  bool was_refused(std::int64_t pid) {
    const std::lock_guard lock(mutex_);
    return refused_.contains(pid);
  }

 private:
  void run(const std::stop_token& stop) {
    pthread_setname_np(pthread_self(), "sampler");
    ask_for_prompt_turns();
    std::minstd_rand random;  // NOLINT(cert-msc32-c,cert-msc51-cpp): any sequence will do.
    std::mutex unshared;
    std::unique_lock lock(unshared);
    std::condition_variable_any stopping;
    Ns cost = shortest_period / period_over_cost, used = 0;
    while (!stop.stop_requested()) {
      welcome_threads();
      watched_.remove_if([&](Watched& watched) { return !can_wait(watched) && !visit(watched); });
      // A round that had to read a module's tables is no guide to the next.
      const Ns total = spool::clock_ns(CLOCK_THREAD_CPUTIME_ID);
      cost += (std::min(total - std::exchange(used, total), 3 * cost) - cost) / 16;
      const Ns period = std::clamp(cost * period_over_cost, shortest_period, longest_period);
      // A steady beat would meet a loop of the same length always at the same line.
      const Ns pause = std::uniform_int_distribution<Ns>(period / 2, period * 3 / 2)(random);
      stopping.wait_for(lock, stop, std::chrono::nanoseconds(pause), [] { return false; });
    }
  }

  void welcome_threads() {
    spool::Announcement news{};
    while (read(session_.announcements().get(), &news, sizeof news) == sizeof news) {
      if (watched_.size() == max_threads) continue;
      std::erase_if(processes_, [](const auto& entry) { return entry.second.expired(); });
      std::shared_ptr<SampledProcess> process = processes_[news.pid].lock();
      // The main thread comes first, and again after an exec.
      if (!process || news.thread == news.pid) {
        process = std::make_shared<SampledProcess>(SampledProcess{{news.pid, modules_}});
        processes_[news.pid] = process;
      }
      const Ns now = spool::clock_ns(CLOCK_MONOTONIC);
      watched_.push_back({.thread = {news, process}, .last_visit = now, .stretch_start = now});
    }
  }

  // A pool of helpers would else take most of the readings from the threads that feed the GPU.
  bool is_bystander(Watched& watched) const {
    return cuda_has_begun_ && !watched.thread.process().uses_cuda;
  }

  bool can_wait(Watched& watched) const {
    return is_bystander(watched) &&
           spool::clock_ns(CLOCK_MONOTONIC) - watched.last_visit < bystanders_visits;
  }

  /// False once the thread is gone.
  bool visit(Watched& watched) {
    const spool::Tick tick = spool::read_tick(session_.shared().ticks_are_tsc);
    const std::optional<spool::Mailbox> mailbox = watched.thread.mailbox();
    if (!mailbox) {
      const bool is_refused = errno == EPERM || errno == ENOSYS;
      const std::lock_guard lock(mutex_);
      if (is_refused) refused_.insert(watched.thread.announcement().pid);
      return false;
    }
    const Ns now = spool::clock_ns(CLOCK_MONOTONIC);
    if (std::exchange(watched.stretch, mailbox->sample_from) != mailbox->sample_from) {
      watched.stretch_start = now;
      watched.owed = 0;
    }
    watched.owed += now - std::exchange(watched.last_visit, now);
    if (mailbox->sample_from != 0) watched.thread.process().uses_cuda = cuda_has_begun_ = true;
    if (tick < mailbox->sample_from ||
        (is_bystander(watched) && watched.owed < bystanders_readings) ||
        watched.owed < (now - watched.stretch_start) / readings_of_a_stretch) {
      return true;
    }
    if (std::optional<Reading> reading = watched.thread.read(*mailbox, tick, watched.owed)) {
      keep(watched.thread.announcement(), *std::move(reading), std::exchange(watched.owed, 0));
    }
    return true;
  }

  void keep(const spool::Announcement& who, Reading reading, Ns weight) {
    auto known = stacks_.find(reading.stack);
    if (known == stacks_.end()) {
      if (stacks_.size() == max_known_stacks) stacks_.clear();
      auto slot = std::make_shared<Slot>(Slot{std::move(reading.stack)});
      known = stacks_.emplace(slot->text, slot).first;
    }
    const std::lock_guard lock(mutex_);
    samples_.push_back(
        {who.pid, who.thread, reading.tick, weight, reading.activity, known->second});
  }

  const Session& session_;
  Modules modules_;
  std::map<pid_t, std::weak_ptr<SampledProcess>> processes_;
  std::list<Watched> watched_;
  bool cuda_has_begun_ = false;
  std::unordered_map<std::string_view, std::shared_ptr<Slot>> stacks_;  // By the slot's text.

  std::mutex mutex_;
  std::vector<Sample> samples_;
  std::set<std::int64_t> refused_;

  std::jthread thread_{[this](const std::stop_token& stop) {  // Last, as it uses all the rest.
    try {
      run(stop);
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): recording goes on without.
    }
  }};
};

Sampler::Sampler(const Session& session) {
  try {
    if (session.announcements()) worker_ = std::make_unique<Worker>(session);
  } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): no thread is to be had.
  }
}

Sampler::~Sampler() = default;

std::vector<Sample> Sampler::take() {
  return worker_ ? worker_->take() : std::vector<Sample>();
}

bool Sampler::was_refused(std::int64_t pid) const {
  return worker_ && worker_->was_refused(pid);
}

}  // namespace kernscope::record
