#include "report/overview.hpp"

#include <fmt/format.h>

#include "model/open_work.hpp"
#include "report/advice.hpp"
#include "report/graph_text.hpp"
#include "report/heading.hpp"
#include "report/highlights.hpp"
#include "report/host_sections.hpp"
#include "report/memory_text.hpp"
#include "report/sections.hpp"
#include "report/series.hpp"
#include "report/shape_text.hpp"

namespace kernscope::report {
namespace {

constexpr std::size_t max_lines = 43;
constexpr std::size_t max_warning_lines = 10, max_warning_lines_with_open_work = 22;

/// A part of the screen that can show more or fewer of its items.
struct Block {
  std::size_t size = 0;
  std::function<Lines(std::size_t count)> render;
  std::size_t least = 1;  // Fewer items would mislead.

  std::size_t count = 0;
  Lines lines;  // With the blank one above them.

  /// Shows up to `wanted` items, as far as `room` has lines for them.
  void grow(std::size_t wanted, std::size_t& room) {
    while (count < std::min(std::max(wanted, least), size)) {
      const std::size_t next = std::max(count + 1, least);
      Lines longer = render(next);
      longer.emplace(longer.begin());
      if (longer.size() > room + lines.size()) return;
      room = room + lines.size() - longer.size();
      lines = std::move(longer);
      count = next;
    }
  }
};

Block block_of(const Section& section, const Screen& screen, std::size_t least = 2) {
  const std::size_t size = section.ranking.size();
  return {size,
          [section, screen](std::size_t count) { return fitted_table(section, count, screen); },
          std::min(least, size)};
}

// Each item is a few sentences that start a line.
Block block_of(std::vector<std::string> items) {
  std::erase(items, "");
  return {items.size(), [items](std::size_t count) {
            Lines lines;
            for (const std::string& item : std::span(items).first(count)) {
              std::ranges::move(wrapped_sentences(item, default_columns),
                                std::back_inserter(lines));
            }
            return lines;
          }};
}

bool copies_matter(const analysis::Summary& summary) {
  return combined(summary.copies).total + combined(summary.paging).total >
         summary.totals.kernel_time;
}

// Not if they are a library's few short ranges, or one that only holds the operators.
bool phases_matter(const analysis::Summary& summary) {
  if (summary.phases.size() <= (summary.operators.empty() ? 0U : 1U)) return false;
  const analysis::SpanTimes& longest = summary.phases.front().times;
  return std::max(longest.host, longest.synchronized) >= gpu_span(summary) / 10;
}

Lines middle_lines(const Report& report, std::size_t room) {
  const analysis::Summary& summary = report.summary;
  const Screen& screen = report.options.screen;
  const Advice entries(report);
  Block advice{entries.size(), [&](std::size_t count) { return entries.brief(count); }};
  Block timers = block_of(timer_section(summary), screen);
  Block phases = block_of(phase_section(summary), screen);
  Block operators = block_of(operator_section(summary), screen);
  Block parts = block_of(folded_part_section(summary), screen, max_ranked_rows);
  Block causes = block_of(main_cause_section(summary), screen);
  Block host = block_of(main_host_gap_section(summary), screen, 1);
  Block early = block_of(main_early_code_section(summary), screen, 1);
  Block kernels = block_of(kernel_section(summary), screen);
  Block copies = block_of(transfer_section(summary), screen);
  Block calls = block_of(call_section(summary), screen);
  Block devices = summary.devices.size() > 1 ? block_of(overlap_section(summary), screen) : Block{};
  Block notes = block_of(note_section(summary), screen);
  Block course = block_of({iteration_sentences(summary), stage_sentences(summary)});
  Block remarks = block_of({memory_sentence(summary), outlier_sentence(summary)});

  // Lines go to these wishes in turn. One for no items is passed over.
  const std::size_t all = max_ranked_rows;
  const std::size_t key_causes = idle_matters(summary) ? 3 : 0;
  const std::size_t key_copies = copies_matter(summary) ? 2 : 0;
  const std::size_t key_phases = phases_matter(summary) ? 4 : 0;
  const std::size_t key_parts = parts.size > 1 ? all : 0;
  const std::pair<Block&, std::size_t> wishes[] = {{kernels, 2},
                                                   {advice, 1},
                                                   {timers, 5},
                                                   {phases, key_phases},
                                                   {causes, key_causes},
                                                   {host, 2},
                                                   {early, 1},
                                                   {course, 2},
                                                   {remarks, 1},
                                                   {devices, 2},
                                                   {advice, 2},
                                                   {notes, 2},
                                                   {operators, 3},
                                                   {devices, 4},
                                                   {parts, key_parts},
                                                   {copies, key_copies},
                                                   {host, 4},
                                                   {early, 3},
                                                   {kernels, 3},
                                                   {remarks, 2},
                                                   {phases, key_phases * 2},
                                                   {timers, 10},
                                                   {copies, 2},
                                                   {calls, 3},
                                                   {advice, 3},
                                                   {causes, 5},
                                                   {kernels, 5},
                                                   {operators, 5},
                                                   {phases, 12},
                                                   {devices, 8},
                                                   {notes, 6},
                                                   {advice, all},
                                                   {copies, 4},
                                                   {calls, 5},
                                                   {timers, all},
                                                   {kernels, 10},
                                                   {phases, all},
                                                   {operators, 10},
                                                   {causes, all},
                                                   {calls, 8},
                                                   {devices, all},
                                                   {kernels, all}};
  for (const auto& [block, wanted] : wishes) {
    if (wanted > 0) block.grow(wanted, room);
  }

  Lines lines;
  for (const Block* block :
       {&timers, &advice, &phases, &notes, &operators, &parts, &course, &causes, &host, &early,
        &devices, &kernels, &remarks, &copies, &calls}) {
    lines.insert(lines.end(), block->lines.begin(), block->lines.end());
  }
  return lines;
}

Lines top_lines(const Report& report) {
  Lines lines = warnings(report);
  // Where a program hangs or has died matters more than its totals.
  const std::size_t most = std::ranges::any_of(report.summary.notices, model::is_open_work)
                               ? max_warning_lines_with_open_work
                               : max_warning_lines;
  if (lines.size() > most) {
    lines.resize(most);
    lines.back() = "... and more, which --print-summary shows.";
  }
  if (!lines.empty()) lines.emplace_back();
  lines.insert(lines.begin(), {title(report), ""});
  for (std::string& line : verdict(report)) lines.push_back(std::move(line));
  return lines;
}

// It names only the options that have something to show.
Lines bottom_lines(const Report& report) {
  const analysis::Summary& summary = report.summary;
  const std::pair<std::string_view, bool> options[] = {
      {"summary", true},
      {"findings", !summary.findings.empty()},
      {"timers", !summary.timers.empty()},
      {"phases", !summary.phases.empty() || !summary.operators.empty() || !summary.notes.empty()},
      {"loops", !summary.parts.empty()},
      {"iterations", !all_series(summary).empty()},
      {"stages", !summary.stages.empty()},
      {"gaps", summary.totals.gpu_idle > 0},
      {"host-code", summary.host_code != nullptr},
      {"memory", summary.memory != nullptr},
      {"shapes", has_shapes(summary)},
      {"launches", !summary.kernels.empty()},
      {summary.devices.empty() ? "api-trace" : "gpu-trace",
       !summary.devices.empty() || !summary.calls.empty()}};
  std::vector<std::string_view> names;
  for (const auto& [name, has_rows] : options) {
    if (has_rows) names.push_back(name);
  }
  if (names.size() == 1) return {};
  Lines lines = caveats(report);
  lines.emplace(lines.begin());
  const auto line = [&] { return fmt::format("More: --print-{{{}}}", fmt::join(names, ",")); };
  for (const std::string_view minor : {"launches", "gpu-trace", "stages", "iterations", "shapes"}) {
    if (width_of(line()) > default_columns) std::erase(names, minor);
  }
  lines.push_back(line());
  return lines;
}

}  // namespace

void write_overview(const Report& report, Output& out) {
  const Lines top = top_lines(report), bottom = bottom_lines(report);
  const Lines middle = middle_lines(report, max_lines - top.size() - bottom.size());
  for (const Lines* lines : {&top, &middle, &bottom}) {
    for (const std::string& line : *lines) out.line(line);
  }
}

}  // namespace kernscope::report
