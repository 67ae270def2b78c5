// What recording takes from the profiled thread, in nanoseconds.

#include <fmt/core.h>

#include <algorithm>
#include <sstream>

#include "scripts.hpp"
#include "spool/layout.hpp"

namespace kernscope::testing {
namespace {

using benchmark::State;

/// The median, over three runs, of each number in the lines that the script starts with "ns:".
/// Each line is a thread's, and they are averaged.
std::vector<double> medians_of(const std::string& script, std::size_t columns) {
  constexpr int runs = 3;
  std::vector<std::vector<double>> means(columns);
  for (int run = 0; run < runs; ++run) {
    std::vector<double> sums(columns);
    double lines = 0;
    std::istringstream words(shell(script).out);
    for (std::string word; words >> word;) {
      if (!word.ends_with("ns:")) continue;
      ++lines;
      for (double& sum : sums) {
        double value = 0;
        words >> value;
        sum += value;
      }
    }
    if (lines == 0) return {};
    for (std::size_t column = 0; column < columns; ++column) {
      means[column].push_back(sums[column] / lines);
    }
  }
  std::vector<double> medians;
  for (std::vector<double>& values : means) {
    std::ranges::sort(values);
    medians.push_back(values[runs / 2]);
  }
  return medians;
}

void add_costs(const std::string& name, const std::string& script,
               const std::vector<std::string>& counters) {
  benchmark::RegisterBenchmark(name.c_str(),
                               [=](State& state) {
                                 std::vector<double> costs;
                                 for ([[maybe_unused]] auto round : state)
                                   costs = medians_of(script, counters.size());
                                 if (costs.empty())
                                   return state.SkipWithError("it printed no figure");
                                 for (std::size_t index = 0; index < costs.size(); ++index) {
                                   state.counters[counters[index]] = costs[index];
                                 }
                               })
      ->Iterations(1)
      ->Unit(benchmark::kSecond);
}

void add_added_costs(const std::string& name, const std::string& command,
                     const std::vector<std::string>& counters) {
  benchmark::RegisterBenchmark(
      name.c_str(),
      [=](State& state) {
        std::vector<double> bare, recorded;
        for ([[maybe_unused]] auto round : state) {
          bare = medians_of("$SIM " + command, counters.size());
          recorded = medians_of("$SIM kernscope -qf -o run.kscope " + command, counters.size());
        }
        if (bare.empty() || recorded.empty()) return state.SkipWithError("it printed no figure");
        for (std::size_t index = 0; index < counters.size(); ++index) {
          state.counters[counters[index] + "_bare_ns"] = bare[index];
          state.counters[counters[index] + "_added_ns"] = recorded[index] - bare[index];
        }
      })
      ->Iterations(1)
      ->Unit(benchmark::kSecond);
}

// libtrace times a sample of its own work in every recording.
void add_call_cost(const std::string& name, const std::string& command) {
  add_costs(name,
            fmt::format("$SIM kernscope -qf -o run.kscope {} >/dev/null && sqlite3 run.kscope "
                        "\"SELECT 'ns: ' || call_cost_ns FROM processes\"",
                        command),
            {"ns_a_call"});
}

void two_stamps(State& state) {
  for ([[maybe_unused]] auto round : state) {
    benchmark::DoNotOptimize(spool::read_tick(true));
    benchmark::DoNotOptimize(spool::read_tick(true));
  }
}

[[maybe_unused]] const bool registered = [] {
  benchmark::RegisterBenchmark("push_and_pop/two_stamps_alone", two_stamps);
  for (const int threads : {1, 2}) {
    const std::string program = fmt::format(" nvtx many {} {}", million, threads);
    const std::vector<std::string> counters{"ns_a_range", "cpu_ns_a_range"};
    add_costs(fmt::format("push_and_pop/kernscope/{}", threads),
              "kernscope -qf -o run.kscope" + program, counters);
    add_costs(fmt::format("push_and_pop/nsys/{}", threads),
              "nsys profile -t nvtx,cuda -s none --cpuctxsw none -f true -o run" + program,
              counters);
  }
  add_added_costs("clock_read/native", "sites read-cost", {"steady_clock", "gettimeofday"});
  add_added_costs("clock_read/python", "python3 $BENCH/clock_reads.py", {"perf_counter"});
  add_call_cost("own_cost/one_site", "workload flood 200000");
  add_call_cost("own_cost/shuffled_sites", "sites shuffled");
  return true;
}();

}  // namespace
}  // namespace kernscope::testing
