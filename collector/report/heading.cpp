#include "report/heading.hpp"

#include <fmt/core.h>

#include "report/cells.hpp"
#include "report/row_names.hpp"
#include "report/style.hpp"
#include "support/text.hpp"
#include "support/units.hpp"

namespace kernscope::report {
namespace {

using analysis::Summary;

constexpr int max_detail_width = 30;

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

std::string gpu_sentence(const Summary& summary) {
  if (summary.devices.empty()) {
    return summary.complete ? "No GPU work was recorded."
                            : "No GPU work was recorded: the GPU's time is unknown, not zero.";
  }
  const analysis::Totals& totals = summary.totals;
  model::Ns span = totals.gpu_busy;
  analysis::accumulate(span, totals.gpu_idle);
  const auto part = [&](model::Ns time) {
    return fmt::format("{} ({})", duration_text(time), share_text(time, span));
  };
  const std::size_t count = summary.devices.size();
  return fmt::format("{} {} busy for {} and idle for {}{}.",
                     summary.complete ? "The" : "In what was recorded, the",
                     count == 1 ? "GPU was" : fmt::format("{} GPUs were", count),
                     part(totals.gpu_busy), part(totals.gpu_idle), count == 1 ? "" : " in all");
}

std::string run_sentence(const Report& report) {
  const model::Catalog& catalog = report.recording.catalog();
  const analysis::Totals& totals = report.summary.totals;
  // Other tools may have seen only a part of the run.
  std::string text =
      catalog.run.source == "kernscope" ? "The whole run took " : "The whole trace covers ";
  text += duration_text(totals.wall);
  if (!catalog.windows.empty()) {
    text += ", with capture on for " + duration_text(totals.captured);
  } else if (totals.before_first_call > totals.wall / 10) {
    text += fmt::format(", {} of it before the first CUDA call",
                        duration_text(totals.before_first_call));
  }
  const std::string& ending = catalog.run.ending;
  if (ending.starts_with("signal ") ||
      (ending.starts_with("exit code ") && ending != "exit code 0")) {
    text += ", and ended with " + clipped(printable(ending), max_detail_width);
  }
  return text + '.';
}

// A number stays on one line with its unit.
Lines wrapped_sentences(std::string text) {
  constexpr char glue = '\x01';  // `printable` leaves none.
  for (std::size_t place = 1; place < text.size(); ++place) {
    if (text[place] == ' ' && text[place - 1] >= '0' && text[place - 1] <= '9') text[place] = glue;
  }
  Lines lines = wrapped(text, default_columns);
  for (std::string& line : lines) std::replace(line.begin(), line.end(), glue, ' ');
  return lines;
}

}  // namespace

std::string title(const Report& report) {
  const std::string& source = report.recording.catalog().run.source;
  const bool imported = !source.empty() && source != "kernscope";
  std::string details;
  for (const std::string& detail :
       {hardware(report.summary), imported ? "from " + printable(source) : ""}) {
    if (!detail.empty()) details += "   " + clipped(detail, max_detail_width);
  }
  const int room = default_columns - width_of(details);
  const std::string subject = clipped(printable(report.options.subject), room);
  return styled(subject, Style::bold, report.options.screen) + details;
}

Lines warnings(const Report& report) {
  Lines lines;
  const auto add = [&](const std::string& text) {
    for (const std::string& line : wrapped(text, default_columns)) {
      lines.push_back(styled(line, Style::warning, report.options.screen));
    }
  };
  if (report.summary.simulated) add("This ran on a simulated GPU: its times are not a real GPU's.");
  for (const model::Notice& notice : report.summary.notices) {
    add((notice.data_missing ? "Incomplete: " : "Note: ") + printable(notice.text));
  }
  return lines;
}

Lines verdict(const Report& report) {
  const Summary& summary = report.summary;
  Lines lines = wrapped_sentences(gpu_sentence(summary));
  for (std::string& line : lines) line = styled(line, Style::bold, report.options.screen);
  std::string context = summary.totals.wall > 0 ? run_sentence(report) : "";
  if (!summary.devices.empty()) {
    context = fmt::format("That is from {} first operation to its last. {}",
                          summary.devices.size() == 1 ? "its" : "each one's", context);
  }
  for (std::string& line : wrapped_sentences(context)) lines.push_back(std::move(line));
  return lines;
}

}  // namespace kernscope::report
