#include "report/sections.hpp"

#include "report/row_names.hpp"
#include "support/units.hpp"

namespace kernscope::report {
namespace {

using analysis::Summary;
using analysis::Timing;

std::vector<std::string> timed_figures(const Timing& timing, model::Ns typical, model::Ns whole) {
  return {count_text(timing.count), duration_text(timing.total), share_text(timing.total, whole),
          duration_text(typical), duration_text(timing.max)};
}

}  // namespace

Section kernel_section(const Summary& summary) {
  const auto& rows = summary.kernels;
  const auto row = [&rows, whole = combined(rows).total](std::size_t index) {
    const analysis::KernelTimes& kernel = rows[index];
    return Row{row_name(kernel), timed_figures(kernel.timing, kernel.median, whole), kernel.site};
  };
  const Row header{"KERNEL", {"calls", "total", "share", "median", "max"}};
  return {header, rows.size(), row, first_rows(rows.size()), 1};
}

Section launch_section(const Summary& summary) {
  const auto row = [&summary](std::size_t index) {
    const analysis::KernelTimes& kernel = summary.kernels[index];
    const auto mean = [&](model::Ns total) {
      return kernel.launches > 0 ? duration_text(total / kernel.launches) : "-";
    };
    return Row{row_name(kernel),
               {count_text(kernel.timing.count), mean(kernel.launch_time), mean(kernel.queue_delay),
                duration_text(kernel.timing.mean())},
               kernel.site};
  };
  const Row header{"KERNEL (means)", {"calls", "launch", "queued", "running"}, "first launched at"};
  return {header, summary.kernels.size(), row};
}

Section call_section(const Summary& summary) {
  const auto& rows = summary.calls;
  const auto row = [&rows, whole = combined(rows).total](std::size_t index) {
    const Timing& timing = rows[index].timing;
    return Row{row_name(rows[index]), timed_figures(timing, timing.mean(), whole)};
  };
  const Row header{"CUDA CALL", {"calls", "total", "share", "mean", "max"}};
  return {header, rows.size(), row, first_rows(rows.size()), 1};
}

Section transfer_section(const Summary& summary) {
  std::vector<analysis::Transfers> rows;
  for (const auto* some : {&summary.copies, &summary.memsets, &summary.paging}) {
    rows.insert(rows.end(), some->begin(), some->end());
  }
  sort_longest_first(rows);
  const auto row = [rows](std::size_t index) {
    const analysis::Transfers& one = rows[index];
    const model::Ns total = one.timing.total;
    Row shown{
        row_name(one),
        {count_text(one.timing.count), total == 0 && one.faults > 0 ? "-" : duration_text(total),
         size_text(one.bytes), bandwidth_text(one.bytes, total)}};
    if (one.faults > one.timing.count) shown.name += ", " + count_text(one.faults) + " in all";
    return shown;
  };
  const Row header{"COPY OR MEMSET", {"count", "total", "size", "bandwidth"}};
  return {header, rows.size(), row, first_rows(rows.size())};
}

}  // namespace kernscope::report
