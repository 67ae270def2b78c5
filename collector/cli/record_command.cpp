#include <unistd.h>

#include "cli/commands.hpp"
#include "cli/destination.hpp"
#include "cli/files.hpp"
#include "cli/terminal.hpp"
#include "record/inherited.hpp"
#include "support/text.hpp"

namespace kernscope::cli {
namespace {

// A name that is taken must come to light before hours of running, not after.
void check_log_file(const Arguments& arguments) {
  const std::string log = log_path(arguments);
  if (log.empty()) return;
  if (!arguments.output.empty()) {
    refuse_to_replace(std::vector{record::expand_file_pattern(arguments.output, getpid())}, log);
  }
  const OutputFile trial(log, arguments.overwrite());
}

// Nothing that goes wrong once the program has run may hide how the program ended.
void attempt(const std::function<void()>& step) {
  try {
    step();
  } catch (const report::ClosedPipe&) {
    return;
  } catch (const std::exception& error) {
    say(error.what());
  }
}

void tell(const std::string& line) {
  attempt([&] {
    write_to(STDERR_FILENO, [&](report::Output& out, const auto&) { out.line(printable(line)); });
  });
}

void tell_outcome(const record::Outcome& outcome, const Arguments& arguments, FindingCheck& check) {
  if (!outcome.failure.empty()) say(outcome.failure);
  if (outcome.path.empty()) return;
  const bool logged = !arguments.log_file.empty();
  const bool shown = !logged && !arguments.quiet;
  // The program's last line may lack its end.
  if (shown && arguments.report.format == report::Format::text) tell("");
  if (logged || shown) {
    attempt([&] { report_on({&outcome.path, 1}, arguments, STDERR_FILENO, check); });
  } else if (check.is_wanted()) {
    attempt([&] { check_only(outcome.path, arguments, check); });
  }
  if (!arguments.quiet) tell("Saved " + outcome.path);
}

record::Outcome record_program(const Arguments& arguments) {
  const record::KeptDescriptors for_the_log(log_path(arguments));
  return record::run(arguments.operands, arguments.record, say);
}

}  // namespace

int run_record(const Arguments& arguments) {
  check_log_file(arguments);
  try {
    record::Outcome outcome = record_program(arguments);
    FindingCheck check(arguments.fail_on);
    tell_outcome(outcome, arguments, check);
    const int check_code = check.conclude();
    if (outcome.exit_code == 0) outcome.exit_code = check_code;
    record::exit_like(outcome);
  } catch (const record::StartError& error) {
    say(error.what());
    return error.exit_code;
  }
}

}  // namespace kernscope::cli
