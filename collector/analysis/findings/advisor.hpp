#pragma once

#include "analysis/findings/detector.hpp"
#include "analysis/findings/overlap_room.hpp"

namespace kernscope::analysis {

/// Runs a replay for each detector's edit, and ranks what they find.
class Advisor {
 public:
  explicit Advisor(const Evidence& evidence);

  void add(const Step& step);

  /// Where the replay with no edit ends, and its critical path.
  const PathTime& unedited_end() const { return unedited_.end(); }

  /// `recorded_end` is where the replay ends with no edit.
  std::vector<Finding> findings(Ns recorded_end) const;

 private:
  struct Trial {
    std::unique_ptr<Detector> detector;
    std::optional<Replay> replay;         // From its first edit on.
    std::uint32_t shares_steps_with = 0;  // A bit for each trial.
  };

  Ns most_saving(const Detector& detector) const;
  std::vector<Finding> priced_findings(Ns recorded_end) const;

  const Evidence& evidence_;
  BasicReplay<PathTime> unedited_;
  std::vector<Trial> trials_;
  SmallGrids small_grids_;
  OverlapRoom overlap_room_;
  Step edited_;
};

}  // namespace kernscope::analysis
