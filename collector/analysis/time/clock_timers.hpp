#pragma once

#include "analysis/replay/graph.hpp"
#include "analysis/time/read_places.hpp"
#include "analysis/time/timer_sums.hpp"

namespace kernscope::analysis {

/// Pairs the program's clock reads into stopwatches.
class ClockTimers {
 public:
  ClockTimers(const model::Catalog& catalog, const Survey& survey, const Graph& graph, Spans& spans,
              TimerSums& sums);

  void add(const model::Event& read);
  void finish();

 private:
  struct Reading {
    TimerSums::Key key;
    Lap lap;
  };
  /// The reads of one group on one thread.
  struct Chain {
    std::int32_t group = 0;
    ReadPlace last;
    Ns last_time = 0;
    Spans::Handle span;
    std::optional<Reading>
        held;  // It stopped before its work did, and the next read may mend that.
    Ns held_pause = 0;
  };

  Chain& chain_for(ThreadId thread, std::int32_t group);
  void take(Chain& chain, Reading reading, Ns time);
  void release(Chain& chain);

  const Survey& survey_;
  const Graph& graph_;
  Spans& spans_;
  TimerSums& sums_;
  std::vector<ReadPlace> places_;
  std::map<std::int32_t, std::size_t> first_seen_;  // By spot: how many were seen before it.
  std::vector<std::vector<Chain>> chains_;          // By thread.
};

}  // namespace kernscope::analysis
