#include <chrono>

#include "cli/commands.hpp"
#include "cli/destination.hpp"
#include "cli/terminal.hpp"
#include "support/secrets.hpp"
#include "support/units.hpp"
#include "sweep/study_folder.hpp"

namespace kernscope::cli {
namespace {

// A line for each run, and no bar, since the log of a batch job is where it is most needed.
void run_with_progress(const sweep::Options& study, bool quiet) {
  const auto start = std::chrono::steady_clock::now();
  sweep::run_study(study, [&](std::size_t number, std::size_t count, const sweep::Result& run) {
    if (quiet && run.failure.empty()) return;
    const std::chrono::nanoseconds spent = std::chrono::steady_clock::now() - start;
    const auto left = static_cast<std::int64_t>(spent.count() / number * (count - number));
    say(fmt::format("[{}/{}] {} on {}: {}{}{}", number, count, study.variants[run.variant].name,
                    without_secrets(study.inputs[run.input]),
                    run.failure.empty() ? duration_text(run.time_ns) : "FAILED: " + run.failure,
                    run.simulated ? " (simulated)" : "",
                    left > 0 ? ", " + duration_text(left) + " to go" : ""));
  });
}

sweep::PropertyTable table_for(const std::string& path, const sweep::Words& inputs) {
  return path.empty() ? sweep::PropertyTable() : sweep::read_properties(path, inputs);
}

}  // namespace

int run_sweep(const ContrastArguments& arguments) {
  std::vector<sweep::Study> studies;
  sweep::Words inputs = arguments.study.inputs;
  for (const std::string& folder : arguments.studies) {
    const sweep::Words& more = studies.emplace_back(sweep::read_study(folder)).plan.inputs;
    inputs.insert(inputs.end(), more.begin(), more.end());
  }
  const sweep::PropertyTable table = table_for(arguments.properties, inputs);
  if (studies.empty()) {
    try {
      run_with_progress(arguments.study, arguments.quiet);
    } catch (const sweep::Interrupted& interruption) {
      say("stopped; the same command goes on from here");
      record::exit_like({.exit_code = 1, .signal = interruption.signal});
    }
    studies.push_back(sweep::read_study(arguments.study.folder));
  }
  const sweep::Outcome outcome = sweep::evaluate(studies, table, arguments.tolerance);
  print_before_exit_code([&](report::Output& out, const report::Screen& screen) {
    contrast::write_study(outcome, arguments.format, screen, out);
  });
  if (outcome.is_clean()) return 0;
  say(outcome.failures.empty() ? "the answers differ" : "some runs failed");
  return 1;
}

}  // namespace kernscope::cli
