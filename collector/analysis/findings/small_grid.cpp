#include <fmt/core.h>

#include "analysis/findings/detector.hpp"
#include "support/units.hpp"

namespace kernscope::analysis {
namespace {

// A wider grid cannot make a shorter kernel much shorter.
constexpr Ns min_duration = 20'000;

}  // namespace

void SmallGrids::add(const Step& step) {
  const model::Catalog& catalog = evidence_.catalog;
  for (const Work& work : step.work) {
    if (!work.is_kernel || work.duration < min_duration) continue;
    const model::Event& kernel = work.operation->event;
    const model::Label& label = catalog.label(kernel);
    const int multiprocessors = catalog.devices[catalog.track(kernel).device].multiprocessors;
    const double blocks = static_cast<double>(kernel.value) * label.grid_y * label.grid_z;
    // Kernels that communicate are narrow by design, to leave room for the program's.
    if (blocks <= 0 || blocks * 2 >= multiprocessors ||
        evidence_.survey.stages[kernel.label] == Stage::communication)
      continue;
    Sum& sum = by_kernel_[label.name];
    sum = {sum.launches + 1, std::max(sum.most_blocks, static_cast<std::int64_t>(blocks)),
           multiprocessors, sum.time + work.duration, sum.site};
    // The kernel's first launch may be another, such as a warm-up.
    if (sum.site == 0 && step.thread != model::unknown) sum.site = catalog.label(step.call).site;
  }
}

std::optional<Finding> SmallGrids::conclude() const {
  const Totals& totals = evidence_.summary.totals;
  const auto worst =
      std::ranges::max_element(by_kernel_, {}, [](const auto& entry) { return entry.second.time; });
  // Narrow kernels that run side by side fill the GPU between them.
  if (worst == by_kernel_.end() || worst->second.time < evidence_.working_time() / 4 ||
      totals.kernel_time / 2 > totals.gpu_busy * 3 / 4) {
    return std::nullopt;
  }
  const auto& [name, sum] = *worst;
  const auto kernel = std::ranges::find(evidence_.summary.kernels, evidence_.catalog.strings[name],
                                        &KernelTimes::name);
  return Finding{
      .id = "small-grid",
      .title = "Spread the kernel over more blocks",
      .where = sum.site != 0 ? evidence_.names.site(sum.site) : kernel->short_name,
      .evidence = fmt::format("{} ran for {} on at most {}, and the GPU has {} multiprocessors.",
                              kernel->short_name, duration_text(sum.time),
                              count_of(sum.most_blocks, "block"), sum.multiprocessors),
      .advice =
          "Split its work more finely, batch several inputs into one launch, or run it beside "
          "other work on a second stream."};
}

}  // namespace kernscope::analysis
