#pragma once

#include <map>

#include "analysis/host/stack_cursor.hpp"
#include "analysis/replay/survey.hpp"

namespace kernscope::analysis {

/// Shares out the `host` part of the gaps, and the time before the first call, among stacks.
class HostTally {
 public:
  /// What fills one device's gap, should this thread be the one that ends it.
  struct Finds {
    model::DeviceId device = 0;
    Ns gap_start = 0;
    std::vector<HostCode::Spell> spells;
  };

  HostTally(const model::Recording& recording, const Survey& survey);

  bool has_stacks() const { return !stack_tracks_.empty(); }

  /// The thread was in its own code for this stretch. Phases are PhaseTree nodes.
  void look(ThreadId thread, model::Window stretch, std::int32_t phase, Finds& finds);

  void book(const Finds& finds);
  void add_host_time(std::int32_t phase, Ns time);

  /// `order` has the node of each of the summary's phases. Null if no stack was seen.
  std::shared_ptr<const HostCode> finish(const Summary& summary,
                                         const std::vector<std::int32_t>& order);

 private:
  using Group = std::pair<HostTime, std::int32_t>;  // With its phase.

  std::optional<model::TrackId> track_of(model::ProcessId process, std::int64_t thread) const;
  void find(ThreadId thread, model::Window stretch, Finds& finds);
  void find_for_worker(ThreadId thread, model::Window stretch, Finds& finds);
  void look_before_first_call();
  std::map<Group, double> scale_to_known_times(Ns before_first_call);

  const model::Recording& recording_;
  const Survey& survey_;
  HostCode code_;
  FrameBook frames_{recording_.catalog(), code_.frames};
  std::map<std::pair<model::ProcessId, std::int64_t>, model::TrackId> stack_tracks_;
  std::vector<std::optional<model::TrackId>> tracks_;  // By thread.
  std::vector<std::unique_ptr<StackCursor>> cursors_;  // By thread and device.
  std::vector<Ns> host_times_;                         // By phase, from `unknown` on.
  std::map<std::tuple<Group, FrameId, model::Activity>, Ns> times_;
};

}  // namespace kernscope::analysis
