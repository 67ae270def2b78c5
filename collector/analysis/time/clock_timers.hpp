#pragma once

#include "analysis/replay/graph.hpp"
#include "analysis/time/timer_sums.hpp"

namespace kernscope::analysis {

/// Measures the stopwatches that the plan has made of the program's clock reads.
class ClockTimers {
 public:
  ClockTimers(const Survey& survey, const Graph& graph, Spans& spans, TimerSums& sums)
      : survey_(survey),
        graph_(graph),
        spans_(spans),
        sums_(sums),
        running_(survey.threads.size()) {}

  void add(const model::Event& read);

 private:
  /// A reading that stopped before its work did. What follows it may mend that.
  struct Held {
    TimerSums::Key key;
    Lap lap;
    Ns pause = 0;
  };
  struct Running {
    ReadPlace place;
    Ns since = 0;
    Spans::Handle span;
    std::optional<Held> held;
  };

  std::optional<Held> stop(Running& running, const model::Event& read, ThreadId thread);
  void commit(std::optional<Held>& held);
  void drop_if(std::vector<Running>& all, auto is_over);

  const Survey& survey_;
  const Graph& graph_;
  Spans& spans_;
  TimerSums& sums_;
  std::vector<std::vector<Running>> running_;          // By thread, oldest first.
  std::map<model::SiteId, model::SiteId> lap_starts_;  // Where the first lap of each began.
};

}  // namespace kernscope::analysis
