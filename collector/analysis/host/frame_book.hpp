#pragma once

#include <tsl/robin_map.h>

#include "analysis/host/host_code.hpp"

namespace kernscope::analysis {

/// Makes the frames of a HostCode, each once, from sampled sites and from a framework's events.
class FrameBook {
 public:
  FrameBook(const model::Catalog& catalog, std::vector<HostCode::Frame>& frames)
      : catalog_(catalog), frames_(frames) {}

  /// The event's value may be anything.
  FrameId of_sample(const model::Event& sample);

  /// Of an operator or a Python frame within `caller`.
  FrameId of_framework(model::LabelId label, FrameId caller);

  /// What the names of a framework's frames tell.
  model::Activity activity_of(FrameId stack);

 private:
  FrameId add(HostCode::Frame frame);

  const model::Catalog& catalog_;
  std::vector<HostCode::Frame>& frames_;
  std::vector<FrameId> by_site_;
  tsl::robin_map<std::uint64_t, FrameId> by_caller_and_label_;
  tsl::robin_map<FrameId, model::Activity> activities_;
};

}  // namespace kernscope::analysis
