#include "analysis/time/launch_times.hpp"

namespace kernscope::analysis {

void LaunchTimes::add(const Step& step) {
  if (step.thread == model::unknown) return;
  for (const Work& work : step.work) {
    const model::Event& kernel = work.operation->event;
    if (rows_[kernel.label] == model::unknown) continue;
    Sum& sum = sums_[rows_[kernel.label]];
    ++sum.launches;
    // The nodes of a graph share one call.
    sum.call_time += step.call.duration() / std::ssize(step.work);
    accumulate(sum.queue_delay, std::max<Ns>(0, kernel.start - step.call.end));
    // A majority vote, so that the line is the loop's and not the warm-up's.
    if (const model::SiteId site = catalog_.label(step.call).site; site != 0) {
      if (sum.site_lead == 0) sum.site = site;
      sum.site_lead += site == sum.site ? 1 : -1;
    }
  }
}

void LaunchTimes::finish(Summary& summary, const Names& names) const {
  for (std::size_t row = 0; row < sums_.size(); ++row) {
    KernelTimes& kernel = summary.kernels[row];
    const Sum& sum = sums_[row];
    kernel.launches = sum.launches;
    kernel.launch_time = sum.call_time;
    kernel.queue_delay = sum.queue_delay;
    kernel.site = names.site(sum.site);
  }
}

}  // namespace kernscope::analysis
