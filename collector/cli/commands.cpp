#include "cli/commands.hpp"

#include <unistd.h>

#include "cli/destination.hpp"
#include "cli/files.hpp"
#include "cli/terminal.hpp"
#include "import/import.hpp"
#include "import/merged_notices.hpp"
#include "report/cells.hpp"
#include "store/store.hpp"
#include "support/text.hpp"

namespace kernscope::cli {
namespace {

using Verdict = record::Check::Verdict;

void write_check(const record::Check& check, int subject_width, report::Output& out) {
  const std::string_view verdict = check.verdict == Verdict::fine      ? "ok"
                                   : check.verdict == Verdict::warning ? "warning"
                                                                       : "FAILED";
  std::string margin = fmt::format(
      "{:<9}{}", verdict, report::padded_right(printable(check.subject), subject_width + 2));
  const int indent = report::width_of(margin);
  for (const std::string& text : {check.finding, check.cure}) {
    for (const std::string& line :
         report::wrapped(printable(text), report::default_columns - indent)) {
      out.line(std::exchange(margin, std::string(indent, ' ')) + line);
    }
  }
}

void tell_of_troubled_ranks(std::span<const model::Recording> recordings) {
  for (const model::Notice& notice : import::merged_notices(recordings)) {
    if (notice.data_missing || notice.id == import::failed_ranks_id) say(printable(notice.text));
  }
}

}  // namespace

int run_report(const Arguments& arguments) {
  FindingCheck check(arguments.fail_on);
  try {
    report_on(arguments.operands, arguments, STDOUT_FILENO, check);
  } catch (const report::ClosedPipe&) {
    // The exit code still gives the check's result.
  }
  return check.conclude();
}

int run_import(const Arguments& arguments) {
  refuse_to_replace(arguments.operands, arguments.output);
  GuardedFile file(arguments.output, arguments.overwrite());
  if (file.draft_path() == file.path() || file.path() == "-") {
    fail("{}: a recording can be written only to an ordinary file", file.path());
  }
  const std::vector<model::Recording> recordings = open_all(arguments.operands);
  const auto write = [&] {
    store::Writer writer(file.draft_path());
    model::Builder builder(writer);
    import::merge(recordings, builder, ProgressBar("Writing").part());
    builder.flush();
    writer.commit(builder.catalog());
  };
  naming_damaged_file(arguments.operands, [&] { naming_errors(file.path(), write); });
  file.publish();
  if (recordings.size() > 1) tell_of_troubled_ranks(recordings);
  return 0;
}

int run_export(const Arguments& arguments) {
  const auto write = [&](report::Output& out, const report::Screen& screen) {
    const model::Recording recording = std::move(open_all(arguments.operands).front());
    ProgressBar bar("Writing");
    const auto write_trace = [&](report::Output& plain) {
      report::write_chrome_trace(recording, plain, screen.is_terminal ? no_progress : bar.part());
    };
    naming_errors(arguments.operands.front(), [&] {
      arguments.output.ends_with(".gz") ? report::write_gzipped(out, write_trace)
                                        : write_trace(out);
    });
  };
  if (arguments.output == "-") {
    write_to(STDOUT_FILENO, write);
  } else {
    refuse_to_replace(arguments.operands, arguments.output);
    GuardedFile file(arguments.output, arguments.overwrite());
    write_to(file, write);
  }
  return 0;
}

int run_doctor(const Arguments& arguments) {
  const std::vector<record::Check> checks = record::diagnose(arguments.record);
  int subject_width = 0;
  bool failed = false;
  for (const record::Check& check : checks) {
    subject_width = std::max(subject_width, report::width_of(printable(check.subject)));
    failed |= check.verdict == Verdict::failure;
  }
  print_before_exit_code([&](report::Output& out, const report::Screen& /*screen*/) {
    for (const record::Check& check : checks) write_check(check, subject_width, out);
  });
  return failed ? 1 : 0;
}

}  // namespace kernscope::cli
