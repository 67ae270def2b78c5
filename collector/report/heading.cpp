#include "report/heading.hpp"

#include <fmt/core.h>

#include "model/open_work.hpp"
#include "report/cells.hpp"
#include "report/row_names.hpp"
#include "report/style.hpp"
#include "support/text.hpp"
#include "support/units.hpp"

namespace kernscope::report {
namespace {

using analysis::Summary;

std::string hardware(const Summary& summary) {
  if (summary.devices.empty()) return "";
  const model::Device& first = summary.devices.front().device;
  std::string name = printable(model_name(first));
  const auto count = std::ssize(summary.devices);
  if (count == 1) {
    if (name.empty() || first.multiprocessors == 0) return name;
    return fmt::format("{}, {} SMs", name, first.multiprocessors);
  }
  const bool alike = std::all_of(summary.devices.begin(), summary.devices.end(),
                                 [&](const auto& use) { return use.device.name == first.name; });
  return alike && !name.empty() ? fmt::format("{} x {}", count, name) : count_of(count, "GPU");
}

bool is_imported(const model::Run& run) {
  return !run.source.empty() && run.source != "kernscope";
}

std::string unknowns(const Report& report) {
  const model::Catalog& catalog = report.recording.catalog();
  const bool has_lines =
      std::ranges::any_of(catalog.sites, [](const model::Site& site) { return site.line > 0; });
  if (!is_imported(catalog.run)) {
    return has_lines || catalog.sites.size() <= 1 ? "" : "Source lines are unknown: build with -g.";
  }
  if (!report.summary.timers.empty()) {
    return has_lines ? "" : "Source lines are unknown: record with kernscope to get them.";
  }
  return fmt::format("{} timers are unknown: record with kernscope to get them.",
                     has_lines ? "Your" : "Source lines and your");
}

std::string distortion_sentence(const Summary& summary) {
  const analysis::Distortion& distortion = summary.distortion;
  if (!distortion.matters) return "";
  // The calibration leaves out what CUPTI itself costs.
  const std::string cost =
      distortion.added
          ? "Recording added at least " + duration_text(*distortion.added)
          : "Tracing " + count_of(summary.totals.calls, "call") + " added an unknown time";
  return cost + (summary.devices.empty() ? "." : ": true savings may be smaller.");
}

void add_open_work(const Summary& summary, std::vector<std::string>& sentences) {
  constexpr int max_shown = 16;
  int count = 0;
  for (const model::Notice& notice : summary.notices) {
    if (model::is_open_work(notice) && ++count <= max_shown) {
      sentences.push_back("Open: " + printable(notice.text));
    }
  }
  if (count > max_shown) {
    sentences.push_back(
        fmt::format("Open: {} more, which `--format json` lists.", count - max_shown));
  }
}

}  // namespace

std::string title(const Report& report) {
  const model::Run& run = report.recording.catalog().run;
  std::string details;
  for (const std::string& detail :
       {hardware(report.summary), is_imported(run) ? "from " + printable(run.source) : ""}) {
    if (!detail.empty()) details += "   " + clipped(detail, max_detail_width);
  }
  const int room = default_columns - width_of(details);
  const std::string subject = clipped(printable(report.options.subject), room);
  return styled(subject, Style::bold, report.options.screen) + details;
}

std::vector<std::string> warning_sentences(const Summary& summary) {
  std::vector<std::string> sentences;
  if (summary.simulated) {
    sentences.emplace_back("This ran on a simulated GPU: its times are not a real GPU's.");
  }
  for (const model::Notice& notice : summary.notices) {
    if (model::is_open_work(notice)) continue;
    sentences.push_back((notice.data_missing ? "Incomplete: " : "Note: ") + printable(notice.text));
  }
  add_open_work(summary, sentences);
  return sentences;
}

Lines warnings(const Report& report) {
  Lines lines;
  for (const std::string& sentence : warning_sentences(report.summary)) {
    for (const std::string& line : wrapped(sentence, default_columns)) {
      lines.push_back(styled(line, Style::warning, report.options.screen));
    }
  }
  return lines;
}

Lines caveats(const Report& report) {
  Lines lines{report.summary.devices.empty() ? "" : unknowns(report),
              distortion_sentence(report.summary)};
  std::erase(lines, "");
  for (std::string& line : lines) line = clipped_at_end(line, default_columns);
  return lines;
}

}  // namespace kernscope::report
