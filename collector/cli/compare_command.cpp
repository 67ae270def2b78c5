#include "cli/commands.hpp"
#include "cli/destination.hpp"
#include "cli/files.hpp"
#include "cli/terminal.hpp"

namespace kernscope::cli {
namespace {

std::vector<compare::Run> runs_in(const std::vector<std::string>& paths) {
  std::vector<compare::Run> runs;
  for (const std::string& path : paths) {
    const model::Recording recording = std::move(open_all({&path, 1}).front());
    naming_errors(path, [&] {
      runs.push_back(compare::run_of(path, recording, ProgressBar("Analysing").part()));
    });
  }
  return runs;
}

int gate(const compare::Comparison& comparison) {
  if (!comparison.complete) {
    say("--fail-if-slower: a recording is incomplete, so there is nothing to check");
    return exit_unchecked;
  }
  const compare::Verdict verdict = comparison.overall.verdict;
  if (verdict == compare::Verdict::unclear) say("--fail-if-slower: unclear, which passes");
  if (verdict != compare::Verdict::slower) return 0;
  say("--fail-if-slower: " + comparison.overall.name + " took longer");
  return exit_found;
}

}  // namespace

int run_compare(const ContrastArguments& arguments) {
  const std::vector<compare::Run> before = runs_in(arguments.before);
  const std::vector<compare::Run> after = runs_in(arguments.after);
  const compare::Comparison comparison =
      compare::compare_runs(before, after, {arguments.phase, arguments.tolerance});
  print_before_exit_code([&](report::Output& out, const report::Screen& screen) {
    contrast::write_comparison(comparison, arguments.format, screen, out);
  });
  return arguments.fails_if_slower ? gate(comparison) : 0;
}

}  // namespace kernscope::cli
