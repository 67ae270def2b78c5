// Benchmarks that are shell scripts. These find kernscope and the test programs on the PATH, the
// real traces in $TRACES and this folder in $BENCH. `$SIM COMMAND` runs on the simulated GPU, with
// launches that cost nothing.
#pragma once

#include <benchmark/benchmark.h>

#include <functional>

#include "testing/command.hpp"
#include "testing/files.hpp"

namespace kernscope::testing {

inline constexpr long million = 1'000'000;

/// Where scripts run. It lasts for all benchmarks, so that large inputs are made once.
const TemporaryFolder& folder();

Outcome shell(const std::string& script);

/// Times the script for each round of the state, and notes its peak memory.
Outcome measure(benchmark::State& state, const std::string& script);

benchmark::internal::Benchmark* add(const std::string& name,
                                    const std::function<void(benchmark::State&)>& run);
void add_script(const std::string& name, const std::string& script);

/// Makes what the script needs, and gives the script. Only the script is timed.
using Script = std::function<std::string()>;

// These run two scripts in turns, each up to five times or for 5 s, and take the medians.

/// Prints how many times faster and smaller ours is than the peer's, if the peer is on the PATH.
void add_race(const std::string& name, const Script& ours, const Script& peer);

/// Prints how many times longer the script takes at this size than at a tenth of it.
void add_growth(const std::string& name, long size, const std::function<std::string(long)>& script);

}  // namespace kernscope::testing
