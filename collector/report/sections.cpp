#include "report/sections.hpp"

#include <fmt/core.h>

#include "report/row_names.hpp"
#include "support/units.hpp"

namespace kernscope::report {
namespace {

using analysis::Summary;
using analysis::Timing;

std::string more(std::size_t count) {
  return count_text(static_cast<std::int64_t>(count)) + " more";
}

model::Ns typical(const analysis::KernelTimes& row) {
  return row.median;
}

model::Ns typical(const analysis::CallTimes& row) {
  return row.timing.mean();
}

template <typename Times>
Section timed_section(const std::vector<Times>& rows, Row header, std::size_t claim) {
  const auto sums = [whole = combined(rows).total](const Timing& timing) {
    return std::vector{count_text(timing.count), duration_text(timing.total),
                       share_text(timing.total, whole)};
  };
  const auto row = [&rows, sums](std::size_t index) {
    Row shown{row_name(rows[index]), sums(rows[index].timing)};
    shown.figures.push_back(duration_text(typical(rows[index])));
    shown.figures.push_back(duration_text(rows[index].timing.max));
    return shown;
  };
  const auto rest = [&rows, sums](std::size_t first) {
    return Row{more(rows.size() - first), sums(combined(rows, first))};
  };
  return {std::move(header), rows.size(), claim, row, rest};
}

// Ranges nest, so they have no shares, and their rest has no total.
Section range_section(const std::vector<analysis::RangeTimes>& rows) {
  const auto row = [&rows](std::size_t index) {
    const Timing& timing = rows[index].timing;
    return Row{row_name(rows[index]),
               {count_text(timing.count), duration_text(timing.total), duration_text(timing.mean()),
                duration_text(timing.max)}};
  };
  const auto rest = [&rows](std::size_t first) {
    return Row{more(rows.size() - first), {count_text(combined(rows, first).count)}};
  };
  return {{"RANGE (host time)", {"count", "total", "mean", "max"}}, rows.size(), 3, row, rest};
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
  const auto rest = [rows](std::size_t first) {
    const Timing timing = combined(rows, first);
    return Row{more(rows.size() - first), {count_text(timing.count), duration_text(timing.total)}};
  };
  return {{"COPY OR MEMSET", {"count", "total", "size", "bandwidth"}}, rows.size(), 2, row, rest};
}

Row device_row(std::string name, const analysis::DeviceUse& use) {
  return {std::move(name),
          {count_text(use.operations), duration_text(use.busy), duration_text(use.idle),
           share_text(use.busy, use.busy + use.idle)}};
}

Section device_section(const Summary& summary) {
  const std::vector<analysis::DeviceUse>& rows = summary.devices;
  const auto row = [&rows](std::size_t index) {
    const model::Device& device = rows[index].device;
    const std::string name = device.number == model::unknown
                                 ? "unknown"
                                 : fmt::format("{} {}", device.number, model_name(device));
    return device_row(name, rows[index]);
  };
  const auto rest = [&rows](std::size_t first) {
    analysis::DeviceUse sum;
    for (std::size_t index = first; index < rows.size(); ++index) {
      sum.operations += rows[index].operations;
      sum.busy += rows[index].busy;
      sum.idle += rows[index].idle;
    }
    return device_row(more(rows.size() - first), sum);
  };
  const std::size_t size = rows.size() > 1 ? rows.size() : 0;
  return {{"GPU", {"ops", "busy", "idle", "% busy"}}, size, 4, row, rest};
}

}  // namespace

std::vector<Section> sections(const Summary& summary) {
  std::vector<Section> all{
      timed_section(summary.kernels, {"KERNEL", {"calls", "total", "share", "median", "max"}}, 5),
      transfer_section(summary),
      timed_section(summary.calls, {"CUDA CALL", {"calls", "total", "share", "mean", "max"}}, 2),
      range_section(summary.ranges), device_section(summary)};
  std::erase_if(all, [](const Section& section) { return section.size == 0; });
  return all;
}

}  // namespace kernscope::report
