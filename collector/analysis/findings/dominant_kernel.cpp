#include <fmt/core.h>

#include "analysis/findings/places.hpp"
#include "analysis/findings/pointers.hpp"
#include "analysis/kernels/kernel_shapes.hpp"
#include "support/units.hpp"

namespace kernscope::analysis {
namespace {

std::string shape_sentence(const Shape& shape) {
  std::string text = fmt::format("It runs {} of {}", count_of(shape.blocks(), "block"),
                                 count_of(shape.threads(), "thread"));
  if (shape.registers == 0) return text + '.';
  text += fmt::format(", with {} and {} shared memory", count_of(shape.registers, "register"),
                      shape.shared_bytes > 0 ? size_text(shape.shared_bytes) + " of" : "no");
  if (!shape.occupancy) return text + '.';
  const std::vector<std::string>& limits = shape.occupancy->limits;
  return fmt::format("{}: theoretical occupancy {}{}.", text,
                     share_text(shape.occupancy->warps, shape.occupancy->max_warps),
                     limits.empty() ? "" : ", limited by " + listed(limits));
}

}  // namespace

std::optional<Finding> dominant_kernel(const Summary& summary) {
  if (!summary.kernel_shapes || !summary.kernel_shapes->dominant) return std::nullopt;
  const TypicalLaunch& typical = *summary.kernel_shapes->dominant;
  const KernelTimes& kernel = summary.kernels.front();
  return Finding{
      .id = "dominant-kernel",
      .title = "Look inside the main kernel",
      .where = kernel.site.empty() ? kernel.short_name : kernel.site,
      .evidence = fmt::format("{} is {} of kernel time. {}", kernel.short_name,
                              share_text(kernel.timing.total, summary.totals.kernel_time),
                              shape_sentence(typical.shape)),
      .advice = fmt::format("Profile a typical launch ({}){}:\n{}", duration_text(typical.duration),
                            typical.counts_all ? "" : ", counted from where the trace begins",
                            typical.command)};
}

}  // namespace kernscope::analysis
