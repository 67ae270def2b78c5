// What changed between two sets of runs. Every format is made from this.
#pragma once

#include <string>
#include <vector>

#include "analysis/summary.hpp"
#include "compare/statistics.hpp"

namespace kernscope::compare {

/// All that a comparison needs of a recording.
struct Run {
  std::string name;
  analysis::Summary summary;
  model::Run description;
  std::vector<model::Conditions> conditions;  // Of the GPUs that worked.
};

Run run_of(std::string name, const model::Recording& recording,
           const Progress& progress = no_progress);

/// The same for one that is analysed already.
Run run_of(std::string name, const model::Catalog& catalog, analysis::Summary summary);

/// Figures are means over a side's runs, in which something absent counts as 0.
struct Change {
  std::string name, short_name;
  Difference difference;
  double calls_before = 0, calls_after = 0;  // Both are 0 where nothing is called.
  Verdict verdict = Verdict::unclear;

  bool is_new() const { return calls_before == 0 && calls_after > 0; }
  bool is_gone() const { return calls_before > 0 && calls_after == 0; }
  bool is_real() const { return verdict == Verdict::faster || verdict == Verdict::slower; }
};

/// Each list has the largest change first.
using Changes = std::vector<Change>;

struct Comparison {
  std::vector<std::string> before, after;  // The names of the runs.
  bool simulated = false, complete = true;
  double tolerance = default_tolerance;

  Change overall;     // Its name says what was timed.
  Changes iteration;  // One of the longest loop: its time, its kernels and its idle time.
  Changes phases, kernels, copies, gaps;
  Changes counts;  // Of launches, waits and operations. `faster` stands for fewer.
  Changes memory;  // The peak of each pool in bytes, if all runs tell of memory alike.
  std::vector<analysis::Finding> findings_came, findings_went;
  std::vector<model::Notice> warnings;
};

struct Options {
  std::string phase;  // What the verdict is about; by default the GPU's work.
  double tolerance = default_tolerance;
};

/// Neither side is empty.
Comparison compare_runs(std::span<const Run> before, std::span<const Run> after,
                        const Options& options);

}  // namespace kernscope::compare
