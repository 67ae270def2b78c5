#pragma once

#include "analysis/replay/graph.hpp"
#include "analysis/time/timer_sums.hpp"

namespace kernscope::analysis {

/// Follows the pairs of CUDA events whose elapsed time the program asks for.
class EventTimers {
 public:
  EventTimers(const model::Catalog& catalog, const Survey& survey, const Graph& graph, Spans& spans,
              TimerSums& sums);

  void add(const Step& step);

 private:
  struct Started {
    std::int64_t event;
    const std::set<std::int64_t>* ends;
    std::size_t ends_seen;
    model::SiteId site;
    Ns reached;  // When the GPU came to the event.
    Ns first_work_end;
    Spans::Handle span;
    model::DeviceId device;
    Register stream;  // Its `drained()`, which is the tail of any but the default stream.
    model::StringId first_kernel = 0;
    Ns work_elsewhere = 0;  // On other devices.
    Ns work_in_stream = 0;
  };
  using Pair = std::tuple<model::ProcessId, std::int64_t, std::int64_t>;

  void note_record(const Step& step, model::ProcessId process);
  Lap lap_of(const Started& started, const Step& stop, Ns reached) const;

  const model::Catalog& catalog_;
  const Survey& survey_;
  const Graph& graph_;
  Spans& spans_;
  TimerSums& sums_;
  std::vector<std::vector<Started>> started_;  // By thread, oldest first.
  std::map<Pair, std::pair<TimerSums::Key, Lap>> unread_;
};

}  // namespace kernscope::analysis
