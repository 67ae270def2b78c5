#include "report/highlights.hpp"

namespace kernscope::report {

using analysis::RunPart;
using analysis::Summary;

model::Ns gpu_span(const Summary& summary) {
  model::Ns span = summary.totals.gpu_busy;
  analysis::accumulate(span, summary.totals.gpu_idle);
  return span;
}

bool idle_matters(const Summary& summary) {
  return summary.totals.gpu_idle > gpu_span(summary) / 10;
}

bool startup_dominates(const Summary& summary) {
  return idle_matters(summary) &&
         summary.gaps[analysis::Cause::startup] > summary.totals.gpu_idle / 2;
}

const RunPart* main_loop(const Summary& summary) {
  const RunPart* longest = nullptr;
  for (const RunPart& part : summary.parts) {
    if (part.kind != RunPart::Kind::loop) continue;
    if (longest == nullptr || part.wall > longest->wall) longest = &part;
  }
  if (longest == nullptr) return nullptr;
  const bool is_trifle = longest->wall < gpu_span(summary) / std::ssize(summary.devices) / 10 &&
                         longest->kernel_time < summary.totals.kernel_time / 2;
  return is_trifle ? nullptr : longest;
}

const RunPart* idle_loop(const Summary& summary) {
  const RunPart* loop = main_loop(summary);
  const bool holds_most = loop != nullptr && loop->gaps.total() > summary.totals.gpu_idle / 3 * 2;
  return holds_most && idle_matters(summary) ? loop : nullptr;
}

}  // namespace kernscope::report
