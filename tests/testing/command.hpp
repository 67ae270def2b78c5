#pragma once

#include <string>
#include <vector>

#include "support/file.hpp"

namespace kernscope::testing {

struct Command {
  std::vector<std::string> arguments;    // The first is looked up in PATH.
  std::vector<std::string> environment;  // NAME=VALUE sets a variable, NAME alone removes it.
  std::string folder;                    // Where it runs, if not empty.
  std::string input;
};

struct Outcome {
  int exit_code = -1;  // -1 if a signal ended it.
  int signal = 0;
  std::string out, err;
  long peak_memory_kb = 0;
};

/// A command that runs in a process group of its own, which is killed if nobody waits for it.
class Running {
 public:
  explicit Running(const Command& command);
  Running(const Running&) = delete;
  Running& operator=(const Running&) = delete;
  ~Running();

  int pid() const { return pid_; }

  /// Whether the text appears on its standard output or error within 30 seconds.
  bool await_output(const std::string& text) const;

  Outcome wait();

 private:
  Descriptor out_ = unnamed_file(), err_ = unnamed_file();
  int pid_ = 0;
};

inline Outcome run(const Command& command) {
  return Running(command).wait();
}

}  // namespace kernscope::testing
