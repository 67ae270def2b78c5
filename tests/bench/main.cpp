#include <benchmark/benchmark.h>
#include <unistd.h>

#include <algorithm>
#include <ostream>
#include <string_view>

#include "goals.hpp"

namespace kernscope::testing {
namespace {

/// Prints as usual, and then the goals.
class GoalReporter final : public benchmark::ConsoleReporter {
 public:
  GoalReporter() : ConsoleReporter(isatty(STDOUT_FILENO) != 0 ? OO_Color : OO_None) {}

  void ReportRuns(const std::vector<Run>& runs) override {
    ConsoleReporter::ReportRuns(runs);
    for (const Run& run : runs) {
      // One that failed has no time.
      if (run.run_type == Run::RT_Iteration && run.real_accumulated_time > 0) keep(run);
    }
  }

  void Finalize() override {
    GetOutputStream().flush();
    print_goals(figures_);
  }

 private:
  void keep(const Run& run) {
    const benchmark::BenchmarkName& parts = run.run_name;
    const std::string name =
        parts.function_name + (parts.args.empty() ? " " : '/' + parts.args + ' ');
    figures_[name + 's'].push_back(run.real_accumulated_time / static_cast<double>(run.iterations));
    for (const auto& [counter, value] : run.counters) figures_[name + counter].push_back(value);
  }

  Figures figures_;
};

}  // namespace
}  // namespace kernscope::testing

int main(int count, char** arguments) {
  const bool names_format = std::any_of(arguments, arguments + count, [](std::string_view word) {
    return word.starts_with("--benchmark_format");
  });
  benchmark::Initialize(&count, arguments);
  if (benchmark::ReportUnrecognizedArguments(count, arguments)) return 1;
  kernscope::testing::GoalReporter reporter;
  benchmark::RunSpecifiedBenchmarks(names_format ? nullptr : &reporter);
  benchmark::Shutdown();
}
