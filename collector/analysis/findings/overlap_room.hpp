#pragma once

#include "analysis/findings/detector.hpp"

namespace kernscope::analysis {

/// The most that the GPU's busy time could shrink if all streams ran side by side. The replay
/// weighs operations only in pairs, and could crowd more onto a device than it holds.
class OverlapRoom {
 public:
  explicit OverlapRoom(const Evidence& evidence)
      : evidence_(evidence), by_stream_(evidence.catalog.tracks.size()) {}

  void add(const Step& step);
  Ns total() const;

 private:
  const Evidence& evidence_;
  std::vector<Ns> by_stream_;  // By track.
  double full_time_ = 0;       // For how long the kernels would fill a device.
};

}  // namespace kernscope::analysis
