// What a phase costs in each language. Each program prints names and nanoseconds, the best of 30
// rounds with the loop included, and those become the counters.

#include <fmt/core.h>

#include <sstream>

#include "scripts.hpp"

namespace kernscope::testing {
namespace {

void add_phases(const std::string& name, const std::string& command) {
  const std::string script = fmt::format(
      "export PYTHONPATH='{0}/python' JULIA_LOAD_PATH='{0}/share/kernscope/julia:' "
      "JULIA_DEPOT_PATH='{0}/tests/julia-depot:' "
      "CLASSPATH='{0}/share/kernscope/java/kernscope.jar'\n"
      "{1} | tr '\\r' '\\n' | grep -P '^\\w+\\t'",
      built_file("."), command);
  add("phases/" + name, [=](benchmark::State& state) {
    std::istringstream figures(measure(state, script).out);
    for (std::string what; figures >> what;) figures >> state.counters[what].value;
  })->Iterations(1);
}

[[maybe_unused]] const bool registered = [] {
  // The peers' Python has NVIDIA's nvtx package.
  const std::string python =
      R"sh("$(command -v peer-python || echo python3)" "$BENCH"/languages/phases.py)sh";
  const std::pair<std::string, std::string> programs[] = {
      {"python", python},
      {"julia", R"(julia "$BENCH"/languages/phases.jl)"},
      {"java", R"(java "$BENCH"/languages/Phases.java)"}};
  for (const auto& [language, program] : programs) {
    add_phases(language + "/unrecorded", program);
    add_phases(language + "/kernscope", "kernscope -qf -o phases.kscope " + program);
  }
  add_phases("python/nsys",
             "nsys profile -t nvtx -s none --cpuctxsw none -f true -o phases " + python);
  return true;
}();

}  // namespace
}  // namespace kernscope::testing
