#include "report/shape_text.hpp"

#include <fmt/format.h>

#include "analysis/kernels/kernel_shapes.hpp"
#include "report/heading.hpp"
#include "report/style.hpp"
#include "support/command_line.hpp"
#include "support/text.hpp"
#include "support/units.hpp"

namespace kernscope::report {
namespace {

using analysis::OutlierCause;
using analysis::Outliers;
using analysis::ShapeTimes;
using analysis::Summary;

std::string sizes_text(const std::array<std::int64_t, 3>& sizes) {
  if (sizes[0] == 0) return "?";
  const std::size_t shown = sizes[2] > 1 ? 3 : sizes[1] > 1 ? 2 : 1;
  return fmt::format("{}", fmt::join(std::span(sizes).first(shown), ","));
}

std::string shape_name(const ShapeTimes& row, bool names_device) {
  const analysis::Shape& shape = row.shape;
  std::string name = fmt::format("  {} x {}",
                                 row.least_blocks < shape.blocks()
                                     ? fmt::format("{}-{}", row.least_blocks, shape.blocks())
                                     : sizes_text(shape.grid),
                                 sizes_text(shape.block));
  return names_device ? fmt::format("{}, GPU {}", name, row.device) : name;
}

Row shape_row(const ShapeTimes& row, const Summary& summary) {
  const analysis::Shape& shape = row.shape;
  const auto& occupancy = shape.occupancy;
  return {
      shape_name(row, summary.devices.size() > 1),
      {count_text(row.timing.count), duration_text(row.timing.total),
       duration_text(row.timing.mean()),
       shape.registers > 0 ? std::to_string(shape.registers) : "-", size_text(shape.shared_bytes),
       occupancy ? share_text(occupancy->warps, occupancy->max_warps) : "-"},
      occupancy ? fmt::format("{}", fmt::join(occupancy->limits, ", ")) : ""};
}

std::string cause_text(const Outliers& row) {
  switch (row.cause) {
    case OutlierCause::migration: return "page migrations";
    case OutlierCause::larger_grid: return "larger grids";
    case OutlierCause::other_stream: return "another stream's work";
    default: return "unknown";
  }
}

}  // namespace

bool has_shapes(const Summary& summary) {
  return summary.kernel_shapes && !summary.kernel_shapes->shapes.empty();
}

// A kernel's name has a line to itself, so that the shapes need only a narrow column.
void write_shapes(const Summary& summary, const Screen& screen, Output& out) {
  const std::vector<ShapeTimes>& shapes = summary.kernel_shapes->shapes;
  constexpr auto heading = "GRID x BLOCK",
                 layout = "{:<{}} {:>7} {:>8} {:>8} {:>4} {:>8} {:>4}  {}";
  int width = width_of(heading);
  for (const ShapeTimes& row : shapes)
    width = std::max(width, width_of(shape_row(row, summary).name));
  const auto line = [&](const Row& row) {
    const std::vector<std::string>& cells = row.figures;
    std::string text = fmt::format(layout, row.name, width, cells[0], cells[1], cells[2], cells[3],
                                   cells[4], cells[5], row.note);
    return text.erase(text.find_last_not_of(' ') + 1);
  };
  out.line();
  out.line(styled(line({heading, {"calls", "total", "mean", "regs", "shared", "occ."}, "limit"}),
                  Style::bold, screen));
  for (std::size_t index = 0; index < shapes.size(); ++index) {
    const std::int32_t kernel = shapes[index].kernel;
    if (index == 0 || kernel != shapes[index - 1].kernel) {
      out.line(printable(summary.kernels[kernel].short_name));
    }
    out.line(line(shape_row(shapes[index], summary)));
  }
}

Section outlier_section(const Summary& summary) {
  const auto row = [&summary](std::size_t index) {
    const Outliers& slow = summary.kernel_shapes->outliers[index];
    const analysis::KernelTimes& kernel = summary.kernels[slow.kernel];
    return Row{kernel.short_name,
               {count_text(slow.timing.count), duration_text(slow.timing.total),
                duration_text(slow.timing.max), duration_text(kernel.median)},
               cause_text(slow)};
  };
  return {{"OUTLIERS", {"calls", "total", "max", "median"}, "cause"},
          summary.kernel_shapes->outliers.size(),
          row};
}

std::string outlier_sentence(const Summary& summary) {
  if (!has_shapes(summary)) return "";
  const std::vector<Outliers>& all = summary.kernel_shapes->outliers;
  const auto slow = std::ranges::find_if(
      all, [](const Outliers& row) { return row.cause != OutlierCause::unknown; });
  if (slow == all.end() || slow->timing.total < summary.totals.kernel_time / 10) return "";
  const analysis::KernelTimes& kernel = summary.kernels[slow->kernel];
  const std::string why =
      slow->cause == OutlierCause::larger_grid
          ? fmt::format("on up to {} blocks, against {}", count_text(slow->most_blocks),
                        count_text(slow->usual_blocks))
          : "during " + cause_text(*slow);
  return fmt::format("{} of {}'s time goes to {} slow {}, {}.",
                     share_text(slow->timing.total, kernel.timing.total),
                     clipped(printable(kernel.short_name), max_detail_width),
                     count_text(slow->timing.count),
                     slow->timing.count == 1 ? "launch" : "launches", why);
}

Lines command_lines(std::string_view command, int width) {
  constexpr std::string_view goes_on = " \\", indent = "  ";
  // An option keeps its value beside it, where there is room.
  std::vector<std::string> words;
  for (const std::string_view word : shell_words(command)) {
    const bool is_value = !words.empty() && words.back().starts_with("--") &&
                          words.back().find(' ') == std::string::npos &&
                          width_of(words.back()) + width_of(word) < width - 4;
    (is_value ? words.back().append(" ") : words.emplace_back()).append(word);
  }
  Lines lines;
  for (const std::string& word : words) {
    if (lines.empty()) {
      lines.emplace_back(word);
    } else if (width_of(lines.back()) + 1 + width_of(word) + width_of(goes_on) <= width) {
      lines.back().append(" ").append(word);
    } else {
      lines.back().append(goes_on);
      lines.emplace_back(indent).append(word);
    }
  }
  return lines;
}

}  // namespace kernscope::report
