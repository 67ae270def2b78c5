#include "model/timeline.hpp"

#include <algorithm>

namespace kernscope::sim {

Nanos Timeline::book(Request request) {
  if (request.duration == 0) return request.ready;
  request.units = std::min(request.units, capacity_);
  request.ready = std::max(request.ready, steps_.begin()->first);
  const Nanos start = earliest_start(request);
  const auto last = split_at(start + request.duration);
  for (auto step = split_at(start); step != last; ++step) {
    step->second = {step->second.units + request.units, request.holder};
  }
  return start;
}

void Timeline::forget_before(Nanos time) {
  while (steps_.size() > 1 && std::next(steps_.begin())->first <= time) {
    steps_.erase(steps_.begin());
  }
}

Nanos Timeline::earliest_start(const Request& request) const {
  Nanos start = request.ready;
  auto step = std::prev(steps_.upper_bound(start));
  while (step != steps_.end() && step->first < start + request.duration) {
    const Use use = step++->second;
    const bool shares = use.holder == request.holder && use.units + request.units <= capacity_;
    if (use.units > 0 && !shares) start = step->first;
  }
  return start;
}

Timeline::Steps::iterator Timeline::split_at(Nanos time) {
  const auto next = steps_.upper_bound(time);
  return steps_.try_emplace(next, time, std::prev(next)->second);
}

}  // namespace kernscope::sim
