#pragma once

#include "analysis/replay/step.hpp"
#include "analysis/time/names.hpp"

namespace kernscope::analysis {

/// For each kernel: how long its launch calls took, how long it then queued, and where it is
/// launched.
class LaunchTimes {
 public:
  /// The summary has its kernels.
  LaunchTimes(const model::Catalog& catalog, const Summary& summary, const KernelRows& rows)
      : catalog_(catalog), rows_(rows), sums_(summary.kernels.size()) {}

  void add(const Step& step);
  void finish(Summary& summary, const Names& names) const;

 private:
  struct Sum {
    std::int64_t launches = 0;
    Ns call_time = 0, queue_delay = 0;
    model::SiteId site = 0;
    std::int64_t site_lead = 0;
  };

  const model::Catalog& catalog_;
  const KernelRows& rows_;
  std::vector<Sum> sums_;  // As the summary's kernels.
};

}  // namespace kernscope::analysis
