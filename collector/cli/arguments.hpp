#pragma once

#include <string>
#include <vector>

#include "cli/contrast_arguments.hpp"
#include "cli/view_command.hpp"
#include "record/record.hpp"
#include "report/report.hpp"

namespace kernscope::cli {

enum class Command {
  print,
  record,
  report,
  view,
  import_files,
  export_file,
  compare,
  sweep,
  doctor,
  collect,
  cells,
  probe
};

struct Arguments {
  Command command = Command::print;
  std::string text;                   // What to print: help or the version.
  std::vector<std::string> operands;  // The files, or the program and its arguments.
  std::vector<std::string> fail_on;   // Ids of findings, or "any".
  std::string output, log_file;
  bool force = false, quiet = false;
  std::int64_t pid = 0;
  record::Options record;
  report::Options report;
  ContrastArguments contrast;
  ViewArguments view;
  analysis::Settings analysis;

  Overwrite overwrite() const { return force ? Overwrite::yes : Overwrite::no; }
};

/// Takes the words after the name of this program.
Arguments parse_arguments(std::vector<std::string> words);

}  // namespace kernscope::cli
