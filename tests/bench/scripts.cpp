#include "scripts.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <chrono>

namespace kernscope::testing {
namespace {

using benchmark::State;

constexpr int command_not_found = 127;

struct Timed {
  Outcome outcome;
  double seconds = 0;

  double megabytes() const { return static_cast<double>(outcome.peak_memory_kb) / 1024; }
};

Timed timed(const std::string& script) {
  const auto start = std::chrono::steady_clock::now();
  return {shell(script),
          std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count()};
}

// The two take turns, as the machine's speed drifts. A failure stands for all of a script's runs.
std::array<Timed, 2> median_runs(const std::array<std::string, 2>& scripts) {
  constexpr std::size_t max_runs = 5;
  constexpr double max_seconds = 5;
  std::array<std::vector<Timed>, 2> runs;
  std::array<double, 2> spent{};
  for (std::size_t turn = 0; turn < 2 * max_runs; ++turn) {
    const std::size_t side = turn % 2;
    if (spent[side] >= max_seconds) continue;
    spent[side] += runs[side].emplace_back(timed(scripts[side])).seconds;
    if (runs[side].back().outcome.exit_code == 0) continue;
    runs[side].erase(runs[side].begin(), runs[side].end() - 1);
    spent[side] = max_seconds;
  }
  const auto median = [](std::vector<Timed>& all) {
    std::ranges::sort(all, {}, &Timed::seconds);
    return all[(all.size() - 1) / 2];
  };
  return {median(runs[0]), median(runs[1])};
}

bool succeeded(State& state, const Timed& run) {
  if (run.outcome.exit_code == 0) return true;
  state.SkipWithError(run.outcome.err.substr(0, run.outcome.err.find('\n')).c_str());
  return false;
}

bool note(State& state, const Timed& run) {
  state.SetIterationTime(run.seconds);
  state.counters["peak_MB"] = run.megabytes();
  return succeeded(state, run);
}

void race(State& state, const Script& our_script, const Script& peer_script) {
  const auto [ours, peer] = median_runs({our_script(), peer_script()});
  if (!note(state, ours)) return;
  if (peer.outcome.exit_code == command_not_found) {
    return state.SetLabel("no peer; ./dev bench --peers installs it");
  }
  if (!succeeded(state, peer)) return;
  state.counters["peer_s"] = peer.seconds;
  state.counters["peer_MB"] = peer.megabytes();
  state.counters["times_faster"] = peer.seconds / ours.seconds;
  state.counters["times_smaller"] = peer.megabytes() / ours.megabytes();
}

void grow(State& state, const std::function<std::string(long)>& script) {
  const auto [small, large] = median_runs({script(state.range() / 10), script(state.range())});
  if (!succeeded(state, small) || !note(state, large)) return;
  state.counters["tenth_s"] = small.seconds;
  state.counters["times_the_tenth"] = large.seconds / small.seconds;
}

}  // namespace

const TemporaryFolder& folder() {
  static const TemporaryFolder shared;
  return shared;
}

Outcome shell(const std::string& script) {
  const char* path = std::getenv("PATH");
  return run(
      {{"bash", "-o", "pipefail", "-c", script},
       {fmt::format("PATH={}:{}:{}", built_file("bin"), built_file("programs"), path ? path : ""),
        "SIM=env KERNSCOPE_SIM_LAUNCH_NS=0 LD_LIBRARY_PATH=" + built_file("sim"),
        "TRACES=" + shared_file("traces"), "BENCH=" + source_file("tests/bench")},
       folder().path()});
}

Outcome measure(State& state, const std::string& script) {
  Timed last;
  for ([[maybe_unused]] auto round : state) {
    last = timed(script);
    if (!note(state, last)) break;
  }
  return last.outcome;
}

benchmark::internal::Benchmark* add(const std::string& name,
                                    const std::function<void(State&)>& run) {
  return benchmark::RegisterBenchmark(name.c_str(), run)
      ->UseManualTime()
      ->Unit(benchmark::kMillisecond);
}

void add_script(const std::string& name, const std::string& script) {
  add(name, [=](State& state) { measure(state, script); });
}

void add_race(const std::string& name, const Script& ours, const Script& peer) {
  add(name, [=](State& state) {
    for ([[maybe_unused]] auto round : state) race(state, ours, peer);
  })->Iterations(1);
}

void add_growth(const std::string& name, long size,
                const std::function<std::string(long)>& script) {
  const auto run = [=](State& state) {
    for ([[maybe_unused]] auto round : state) grow(state, script);
  };
  add(name, run)->Arg(size)->Iterations(1);
}

}  // namespace kernscope::testing
