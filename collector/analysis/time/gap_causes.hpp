#pragma once

#include <map>

#include "analysis/captured_time.hpp"
#include "analysis/host/host_tally.hpp"
#include "analysis/observer.hpp"
#include "analysis/replay/graph.hpp"
#include "analysis/time/names.hpp"
#include "analysis/time/phase_tree.hpp"

namespace kernscope::analysis {

/// The gaps in which the GPU waited for long stretches of the program's own code.
struct HostWaits {
  std::int64_t count = 0;
  Ns total = 0, longest = 0;
  std::map<PhaseTree::Node, Ns> by_phase, by_operator;
  std::map<model::LabelId, Ns> by_next_call, by_next_operation;
};

/// Gives each idle nanosecond one cause, from what the thread that ended the gap was doing.
class GapCauses {
 public:
  GapCauses(const model::Recording& recording, const Survey& survey, const Graph& graph,
            PhaseTree& phases, PhaseTree& operators, std::vector<RunPart>& parts);

  void add(const Step& step);

  /// Call just before a range or an operator begins or ends.
  void note_boundary(const model::Event& range, Ns time);

  /// In the order in which they start.
  void add(const Operation& operation);

  const HostWaits& host_waits() const { return host_waits_; }
  void finish(Summary& summary, const Names& names);

 private:
  static constexpr model::LabelId no_label = UINT32_MAX;

  struct Blame {
    Cause cause;
    model::LabelId call;
    PhaseTree::Node phase, framework_op;
    bool operator<(const Blame& other) const {
      return std::tie(cause, call, phase, framework_op) <
             std::tie(other.cause, other.call, other.phase, other.framework_op);
    }
  };
  struct Stretch {
    Ns start, end;
    Blame blame;
  };
  /// The share of a device's present gap that belongs to stretches which are no longer kept.
  struct Folded {
    Ns gap_start = long_ago, until = long_ago;
    std::map<Blame, Ns> times;
    HostTally::Finds finds;
  };
  struct Thread {
    std::vector<Stretch> stretches;
    Ns reached = long_ago;
    std::size_t prune_at = 64;
    std::map<model::DeviceId, Folded> folded;
  };
  struct Device {
    Ns busy_until = long_ago, last_end = long_ago;
    Gaps gaps;
  };

  Blame blame_here(ThreadId thread, Cause cause, model::LabelId call) const;
  Cause cause_of(const Step& step) const;
  void extend(ThreadId thread, Ns end, const Blame& blame);
  void prune(ThreadId thread);
  void explain(Ns start, Ns end, const Operation& operation);
  void explain_by_thread(Ns start, Ns end, const Operation& operation);
  void split(ThreadId thread, Ns start, Ns end, Blame blame, HostTally::Finds& finds, auto&& visit);
  void book(const Operation& operation, std::size_t part, Device& device);
  void tell_observer(Ns start, const Operation& operation);
  std::size_t part_at(Ns time) const;

  const model::Catalog& catalog_;
  const Survey& survey_;
  const Graph& graph_;
  PhaseTree &phases_, &operators_;
  std::vector<RunPart>& parts_;
  CapturedTime captured_;
  std::vector<Thread> threads_;
  std::vector<Device> devices_;
  std::vector<std::vector<model::DeviceId>> devices_of_process_;
  std::vector<std::pair<Blame, Ns>> pieces_;  // Of the gap at hand.
  std::vector<Observer::GapPart> observed_;
  tsl::robin_map<std::uint64_t, Gaps> by_part_and_call_;
  HostWaits host_waits_;
  HostTally host_code_;
  HostTally::Finds finds_;  // Of the gap at hand.
  std::array<Batches, std::size(cause_names)> batches_;
  std::int64_t operations_ = 0;
};

}  // namespace kernscope::analysis
