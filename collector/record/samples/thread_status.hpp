#pragma once

#include <optional>
#include <string>

#include "model/activity.hpp"
#include "spool/sampling.hpp"
#include "support/file.hpp"

namespace kernscope::record {

/// What /proc tells of a thread.
class ThreadStatus {
 public:
  struct Wait {
    long call = -1;  // -1: not in a system call.
    std::uint64_t arguments[2] = {};
    std::uint64_t stack = 0, instruction = 0;

    bool operator==(const Wait&) const = default;
  };

  struct Usage {
    char state = '?';
    std::int64_t user = 0, system = 0;  // Hundredths of a second.
  };

  ThreadStatus(pid_t pid, pid_t thread);

  /// Nothing while it runs, or is ready to.
  std::optional<Wait> wait() const;
  model::Activity activity_of(const Wait& wait) const;

  Usage usage() const;

  /// Its CPU time as of the latest tick or switch, or 0 if the kernel does not tell.
  model::Ns used() const;

 private:
  std::string folder_;
  Descriptor call_file_;
};

}  // namespace kernscope::record
