#include "record/cost_samples.hpp"

#include <algorithm>
#include <utility>

namespace kernscope::record {

using Part = spool::Cost::Part;

void CostSamples::add(const spool::Cost& sample, TickClock& clock) {
  constexpr std::size_t enough = 4096;
  if (sample.head.flags >= spool::Cost::parts || samples_[sample.head.flags].size() == enough)
    return;
  // A part that was measured took some time, however coarse the clock.
  samples_[sample.head.flags].push_back(
      std::max<model::Ns>(1, clock.time_of(sample.end) - clock.time_of(sample.start)));
  changed_ = true;
}

void CostSamples::update(model::Process& process) {
  if (!std::exchange(changed_, false)) return;
  process.call_cost = median(Part::call_start) + median(Part::call_end);
  process.range_cost = median(Part::push) + median(Part::pop);
}

model::Ns CostSamples::median(Part part) {
  std::vector<model::Ns>& samples = samples_[static_cast<std::size_t>(part)];
  if (samples.empty()) return 0;
  const auto middle = samples.begin() + (std::ssize(samples) - 1) / 2;
  std::nth_element(samples.begin(), middle, samples.end());
  return *middle;
}

}  // namespace kernscope::record
