#pragma once

#include <functional>
#include <string>

#include "report/report.hpp"
#include "support/output_file.hpp"

namespace kernscope::cli {

/// An OutputFile whose draft is removed also if a signal such as Ctrl-C ends this process.
/// There is one at a time.
class GuardedFile : public OutputFile {
 public:
  GuardedFile(const std::string& path, Overwrite overwrite);
  ~GuardedFile();
};

using Writing = std::function<void(report::Output&, const report::Screen&)>;

/// To standard output or standard error.
void write_to(int descriptor, const Writing& write);

/// To standard output, for a command whose exit code matters even if the reader has left.
void print_before_exit_code(const Writing& write);

/// To the file's draft, which is then published.
void write_to(OutputFile& file, const Writing& write);

}  // namespace kernscope::cli
