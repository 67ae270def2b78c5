// The parts of `kernscope report --format json` that the scenarios look at. A null reads as -1.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace kernscope::testing {

using Ns = std::int64_t;

inline constexpr Ns us = 1000, ms = 1000 * us;

/// The four times of a phase or a timer, summed over its calls.
struct Span {
  std::int64_t calls = 0;
  Ns host = 0, gpu = 0, inherited_wait = 0, synchronized = 0;
};

struct Timer : Span {
  std::string start, stop, verdict;
  bool valid = false;
  Ns startup = 0;
};

struct Phase : Span {
  std::string path;
};

struct Finding {
  std::string id, where, evidence, advice;
  Ns saving = 0;
};

struct Report {
  explicit Report(const std::string& json);

  std::vector<std::string> finding_ids() const;

  // Each fails the test, and gives an empty one, if there is none.
  Finding finding(const std::string& id) const;
  Phase phase(const std::string& path) const;
  Timer timer(const std::string& start, const std::string& stop) const;

  bool complete = false;
  std::int64_t copies = 0;
  Ns busy = 0, idle = 0, launch_calls = 0;  // The last is the time spent in cudaLaunchKernel.
  std::vector<std::int64_t> outer_loops;    // Their iterations.
  std::vector<Timer> timers;
  std::vector<Phase> phases;
  std::vector<Finding> findings;

  Ns took = 0;  // Not of the report: the program's own account of its length.
};

}  // namespace kernscope::testing
