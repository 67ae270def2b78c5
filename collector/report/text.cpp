// The text report: the overview, or the full tables that the options ask for.
#include <fmt/format.h>
#include <tsl/robin_map.h>

#include "report/advice.hpp"
#include "report/cells.hpp"
#include "report/graph_text.hpp"
#include "report/heading.hpp"
#include "report/host_sections.hpp"
#include "report/memory_text.hpp"
#include "report/overview.hpp"
#include "report/profile.hpp"
#include "report/row_names.hpp"
#include "report/sections.hpp"
#include "report/shape_text.hpp"
#include "report/style.hpp"
#include "report/traces.hpp"
#include "support/text.hpp"
#include "support/units.hpp"

namespace kernscope::report {
namespace {

constexpr int min_name_width = 16;

// One word, as in nvprof's tables, which scripts split at spaces.
std::string precise(model::Ns duration) {
  std::string text = duration_text(duration, 5);
  std::erase(text, ' ');
  return text;
}

void write_header(std::string_view header, const Report& report, Output& out) {
  out.line();
  out.line(styled(header, Style::bold, report.options.screen));
}

void write_profile(const Report& report, Output& out) {
  static constexpr auto layout = "{:<4} {:>7} {:>8} {:>7} {:>8} {:>8} {:>8}  ";
  const std::vector<ProfilePart> parts = profile_of(report.summary);
  if (parts.empty()) return;
  const std::string header =
      fmt::format(layout, "Type", "Time(%)", "Time", "Calls", "Avg", "Min", "Max");
  write_header(header + "Name", report, out);
  const Screen& screen = report.options.screen;
  for (const ProfilePart& part : parts) {
    out.line(styled(std::string(part.type) + ':', Style::bold, screen));
    std::vector<std::string> names;
    for (const ProfileRow& row : part.rows) names.push_back(printable(row.short_name));
    if (screen.is_terminal) {
      names = fitted_names(names, std::max(min_name_width, screen.columns - width_of(header)));
    }
    for (std::size_t row = 0; row < names.size(); ++row) {
      const analysis::Timing& timing = part.rows[row].timing;
      out.write(fmt::format(layout, "", fmt::format("{:.2f}%", part.rows[row].percent),
                            precise(timing.total), timing.count, precise(timing.mean()),
                            precise(timing.min), precise(timing.max)));
      out.line(names[row]);
    }
  }
}

// What a trace shows for each label.
std::vector<std::string> label_names(const Report& report) {
  const model::Catalog& catalog = report.recording.catalog();
  tsl::robin_map<std::string_view, std::string_view> short_names;
  for (const auto& kernel : report.summary.kernels) short_names[kernel.name] = kernel.short_name;
  std::vector<std::string> names;
  for (const model::Label& label : catalog.labels) {
    const std::string& name = catalog.strings[label.name];
    names.push_back(printable(
        label.kind == model::Kind::kernel
            ? std::string(short_names[name])
            : row_name(analysis::Transfers{name, label.direction, label.source, label.target})));
  }
  return names;
}

std::string start_text(const model::Event& event, const model::Catalog& catalog) {
  return fixed_point(event.start - catalog.run.start, 6);
}

std::string unless(std::int64_t absent, std::int64_t number) {
  return number == absent ? "-" : std::to_string(number);
}

std::string shape_text(std::int64_t x, std::int32_t y, std::int32_t z) {
  return y <= 1 && z <= 1 ? unless(0, x) : fmt::format("{},{},{}", x, y, z);
}

void write_gpu_trace(const Report& report, const std::vector<std::string>& names, Output& out) {
  static constexpr auto layout =
      "{:>13} {:>9} {:>3} {:>6} {:>11} {:>8} {:>4} {:>7} {:>7} {:>9}  {}";
  if (report.summary.devices.empty()) return out.line("\nNo GPU work was recorded.");
  write_header(fmt::format(layout, "Start (ms)", "Duration", "GPU", "Stream", "Grid", "Block",
                           "Regs", "Shared", "Size", "Bandwidth", "Name"),
               report, out);
  const model::Catalog& catalog = report.recording.catalog();
  model::EventStream events = events_of(report.recording, model::Lane::stream);
  while (const model::Event* event = events.next()) {
    const model::Label& label = catalog.label(*event);
    const model::Track& track = catalog.track(*event);
    const bool kernel = label.kind == model::Kind::kernel;
    const std::int64_t bytes = kernel ? 0 : event->value;
    out.line(fmt::format(
        layout, start_text(*event, catalog), precise(event->duration()),
        unless(model::unknown, device_number(catalog, track)), unless(model::unknown, track.stream),
        shape_text(kernel ? event->value : 0, label.grid_y, label.grid_z),
        shape_text(label.block_x, label.block_y, label.block_z), unless(0, label.registers),
        size_text(std::int64_t{label.static_shared} + label.dynamic_shared), size_text(bytes),
        bandwidth_text(bytes, event->duration()), names[event->label]));
  }
}

void write_api_trace(const Report& report, const std::vector<std::string>& names, Output& out) {
  static constexpr auto layout = "{:>13} {:>9} {:>8} {:>10}  {}";
  if (report.summary.calls.empty()) return out.line("\nNo CUDA calls were recorded.");
  write_header(fmt::format(layout, "Start (ms)", "Duration", "Process", "Thread", "Name"), report,
               out);
  const model::Catalog& catalog = report.recording.catalog();
  model::EventStream events = events_of(report.recording, model::Lane::calls);
  while (const model::Event* event = events.next()) {
    const model::Track& track = catalog.track(*event);
    out.write(fmt::format(layout, start_text(*event, catalog), precise(event->duration()),
                          unless(0, catalog.processes[track.process].pid),
                          unless(model::unknown, track.thread), names[event->label]));
    const std::int32_t result = catalog.label(*event).result;
    out.line(result == 0 ? "" : fmt::format(" (returned {})", result));
  }
}

void write_paragraph(const Lines& lines, Output& out) {
  if (!lines.empty()) out.line();
  for (const std::string& line : lines) out.line(line);
}

void write_explanation(const Report& report, Output& out) {
  const Options& options = report.options;
  using Maker = Section (*)(const analysis::Summary&);
  const auto write = [&](std::initializer_list<Maker> makers, std::string_view if_empty) {
    std::size_t rows = 0;
    for (const Maker make : makers) {
      const Section section = make(report.summary);
      write_table(section, options.screen, out);
      rows += section.size;
    }
    if (rows == 0) write_paragraph({std::string(if_empty)}, out);
  };
  if (options.timers) write({timer_section}, "No timers round GPU work were recorded.");
  if (options.findings) write_paragraph(Advice(report).full(), out);
  if (options.phases)
    write({phase_section, note_section, operator_section}, "No ranges were recorded.");
  if (options.loops) {
    write({part_section, loop_section, critical_path_section}, "No GPU work was recorded.");
  }
  if (options.iterations && write_iterations(report.summary, options.screen, out) == 0) {
    write_paragraph({"No loops were found, and no phase with GPU work repeats."}, out);
  }
  if (options.stages) {
    write({stage_section, span_stage_section, overlap_section}, "No GPU work was recorded.");
  }
  if (options.gaps) {
    write(
        {cause_section, device_gap_section, part_gap_section, phase_gap_section, gap_site_section},
        "No idle time was recorded.");
  }
  if (options.host_code) {
    write({host_activity_section, host_gap_section, early_code_section},
          "No stacks were recorded in a gap, or before the first CUDA call.");
  }
  if (options.launches) write({launch_section}, "No kernels were recorded.");
  if (options.shapes && !has_shapes(report.summary)) {
    write_paragraph({"No kernels were recorded."}, out);
  } else if (options.shapes) {
    write_shapes(report.summary, options.screen, out);
    write({outlier_section}, "No launch took far longer than its kernel's median.");
  }
  if (options.memory) write_memory(report, out);
  if (options.timers || options.findings || options.gaps) write_paragraph(caveats(report), out);
}

}  // namespace

void write_text(const Report& report, Output& out) {
  const Options& options = report.options;
  if (!options.names_a_table()) return write_overview(report, out);
  out.line(title(report));
  write_paragraph(warnings(report), out);
  if (options.summary) {
    write_paragraph(verdict(report), out);
    write_profile(report, out);
  }
  write_explanation(report, out);
  if (!options.gpu_trace && !options.api_trace) return;
  const std::vector<std::string> names = label_names(report);
  if (options.gpu_trace) write_gpu_trace(report, names, out);
  if (options.api_trace) write_api_trace(report, names, out);
}

}  // namespace kernscope::report
