#pragma once

#include "analysis/kernels/kernel_shapes.hpp"
#include "analysis/replay/step.hpp"

namespace kernscope::analysis {

/// Picks the launch of the longest kernel that Nsight Compute should look at.
class LaunchPicker {
 public:
  /// The summary has its kernels.
  LaunchPicker(const model::Catalog& catalog, const Summary& summary);

  /// Nsight Compute counts launches in the order of their calls, as steps come.
  void add(const Step& step) {
    if (!namesakes_.empty()) count(step);
  }

  /// Nothing unless that kernel is most of the kernel time, and much of the working time.
  std::optional<TypicalLaunch> finish(Ns working_time) const;

 private:
  enum class Match : std::uint8_t { none, namesake, same };

  struct Bucket {
    Ns total = 0;
    std::int64_t launches = 0, skip = 0;
    model::Event example;
  };

  void count(const Step& step);
  std::string command(std::int64_t skip) const;

  const model::Catalog& catalog_;
  const Summary& summary_;
  std::string function_;
  std::vector<Match> namesakes_;        // By label. Empty if no kernel dominates.
  std::vector<std::int64_t> launches_;  // Of namesakes, by process.
  std::map<Ns, Bucket> buckets_;        // By rounded duration.
  std::set<model::DeviceId> devices_;
};

}  // namespace kernscope::analysis
