#include "record/gpu_watch.hpp"

#include <algorithm>
#include <condition_variable>
#include <map>
#include <mutex>
#include <set>
#include <thread>
#include <utility>

#include "record/nvml.hpp"

namespace kernscope::record {
namespace {

using namespace std::chrono_literals;

constexpr auto sample_period = 500ms, longest_wait = 100ms;

struct Sums {
  void add(const Nvml::Sample& sample) {
    ++samples;
    throttling |= sample.throttling;
    most_processes = std::max(most_processes, sample.processes);
    if (sample.is_idle) return;
    ++busy_samples;
    clock += sample.clock_mhz;
    memory_clock += sample.memory_clock_mhz;
  }

  std::int64_t samples = 0, busy_samples = 0, clock = 0, memory_clock = 0;
  std::int64_t throttling = 0, most_processes = 0;
  bool tried = false;
};

std::int64_t own_processes_on(const std::string& uuid, const model::Catalog& catalog) {
  std::set<model::ProcessId> processes;
  for (const model::Context& context : catalog.contexts) {
    if (context.device != model::unknown && catalog.devices[context.device].uuid == uuid) {
      processes.insert(context.process);
    }
  }
  return std::ssize(processes);
}

}  // namespace

struct GpuWatch::State {
  bool has_untried() const {
    return std::ranges::any_of(gpus, [](const auto& gpu) { return !gpu.second.tried; });
  }

  void sample_until_stopped() {
    const Nvml nvml;
    std::unique_lock lock(mutex);
    while (nvml.works() && !stopped) {
      // Entries of a map stay where they are while others are added.
      for (auto& [uuid, sums] : gpus) {
        lock.unlock();
        const std::optional<Nvml::Sample> sample = nvml.sample(uuid);
        lock.lock();
        if (sample) sums.add(*sample);
        sums.tried = true;
      }
      changed.notify_all();
      changed.wait_for(lock, sample_period, [&] { return stopped || has_untried(); });
    }
    stopped = true;
    changed.notify_all();
  }

  std::mutex mutex;
  std::condition_variable changed;
  std::map<std::string, Sums> gpus;  // By UUID.
  bool started = false, stopped = false;
};

GpuWatch::GpuWatch() : state_(std::make_shared<State>()) {}

GpuWatch::~GpuWatch() {
  const std::lock_guard lock(state_->mutex);
  state_->stopped = true;
  state_->changed.notify_all();
}

void GpuWatch::follow(const model::Catalog& catalog) {
  const std::lock_guard lock(state_->mutex);
  for (const model::Context& context : catalog.contexts) {
    if (context.device == model::unknown) continue;
    const std::string& uuid = catalog.devices[context.device].uuid;
    if (!uuid.empty() && state_->gpus.try_emplace(uuid).second) state_->changed.notify_all();
  }
  if (state_->gpus.empty() || std::exchange(state_->started, true)) return;
  try {
    std::thread([state = state_] { state->sample_until_stopped(); }).detach();
  } catch (const std::system_error&) {
    state_->stopped = true;  // The recording matters more than its conditions.
  }
}

void GpuWatch::await_samples() const {
  std::unique_lock lock(state_->mutex);
  state_->changed.wait_for(lock, longest_wait,
                           [&] { return state_->stopped || !state_->has_untried(); });
}

void GpuWatch::write_to(model::Catalog& catalog) const {
  const std::lock_guard lock(state_->mutex);
  catalog.conditions.clear();
  for (const auto& [uuid, sums] : state_->gpus) {
    if (sums.samples == 0) continue;
    const std::int64_t busy = std::max<std::int64_t>(sums.busy_samples, 1);
    const std::int64_t others = sums.most_processes - own_processes_on(uuid, catalog);
    catalog.conditions.push_back({uuid, sums.samples, sums.clock / busy, sums.memory_clock / busy,
                                  sums.throttling, std::max<std::int64_t>(others, 0)});
  }
}

}  // namespace kernscope::record
