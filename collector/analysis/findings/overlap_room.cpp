#include "analysis/findings/overlap_room.hpp"

namespace kernscope::analysis {

void OverlapRoom::add(const Step& step) {
  for (const Work& work : step.work) {
    const model::Event& event = work.operation->event;
    by_stream_[event.track] += work.duration;
    if (!work.is_kernel) continue;
    full_time_ += static_cast<double>(work.duration) * share_of_device(evidence_.catalog, event);
  }
}

Ns OverlapRoom::total() const {
  const Ns busy = evidence_.summary.totals.gpu_busy;
  auto least = static_cast<Ns>(std::min(full_time_, static_cast<double>(busy)));
  for (const Ns time : by_stream_) least = std::max(least, time);
  return std::max<Ns>(0, busy - least);
}

}  // namespace kernscope::analysis
