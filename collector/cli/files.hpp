// What the commands that read recordings have in common.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "cli/arguments.hpp"
#include "cli/finding_check.hpp"

namespace kernscope::cli {

std::vector<model::Recording> open_all(std::span<const std::string> paths);

/// Fails if writing `output` would destroy one of the recordings.
void refuse_to_replace(std::span<const std::string> recordings, const std::string& output);

/// The name that --log-file stands for; empty if there is none.
std::string log_path(const Arguments& arguments);

/// Writes the report on the merged files to the log file, or else to the descriptor. The check
/// sees the findings before anything is written.
void report_on(std::span<const std::string> paths, const Arguments& arguments, int descriptor,
               FindingCheck& check);

/// The same with no report.
void check_only(const std::string& path, const Arguments& arguments, FindingCheck& check);

/// Puts this name before the text of errors that arise in the work, other than a WriteError.
void naming_errors(const std::string& name, const std::function<void()>& work);

/// Events are checked only as they are read. So if work on several files fails, this reads each
/// again, and names the one at fault if there is one.
void naming_damaged_file(std::span<const std::string> paths, const std::function<void()>& work);

}  // namespace kernscope::cli
