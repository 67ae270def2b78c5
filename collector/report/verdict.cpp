#include <fmt/core.h>

#include "report/heading.hpp"
#include "report/highlights.hpp"
#include "report/memory_text.hpp"
#include "report/style.hpp"
#include "support/text.hpp"
#include "support/units.hpp"

namespace kernscope::report {
namespace {

using analysis::RunPart;
using analysis::Summary;
using analysis::Timer;
using model::Ns;

std::string detail(std::string_view text) {
  return clipped(printable(text), max_detail_width);
}

// Whether the timers blame the wrong part of the program.
std::string blame_sentence(const std::vector<Timer>& timers) {
  const auto blamed =
      std::ranges::max_element(timers, {}, [](const Timer& timer) { return timer.times.host; });
  const auto slowest = std::ranges::max_element(
      timers, {}, [](const Timer& timer) { return timer.times.best_known(); });
  if (slowest->verdict != Timer::Verdict::stopped_early) return "";
  const std::string truth = detail(place_of(*slowest)), belief = detail(place_of(*blamed));
  return truth == belief ? "" : fmt::format(" The slow part is {}, not {}.", truth, belief);
}

std::string wrong_timer_sentence(const std::vector<Timer>& timers) {
  const std::int64_t wrong = std::ranges::count_if(timers, is_wrong), all = std::ssize(timers);
  if (wrong == 0) return "";
  if (all == 1) return "Your timer is wrong.";
  const std::string some = wrong < all
                               ? fmt::format("{} of your {}", count_text(wrong), count_text(all))
                           : all == 2 ? "Both of your"
                                      : fmt::format("All {} of your", count_text(all));
  return fmt::format("{} timers {} wrong.{}", some, wrong == 1 ? "is" : "are",
                     blame_sentence(timers));
}

std::string gpu_sentence(const Summary& summary) {
  if (summary.devices.empty()) {
    return summary.complete ? "No GPU work was recorded."
                            : "No GPU work was recorded: the GPU's time is unknown, not zero.";
  }
  const auto part = [&](Ns time) {
    return fmt::format("{} ({})", duration_text(time), share_text(time, gpu_span(summary)));
  };
  const std::size_t count = summary.devices.size();
  return fmt::format("{} {} busy for {} and idle for {}{}, from {} first operation to its last.",
                     summary.complete ? "The" : "In what was recorded, the",
                     count == 1 ? "GPU was" : fmt::format("{} GPUs were", count),
                     part(summary.totals.gpu_busy), part(summary.totals.gpu_idle),
                     count == 1 ? "" : " in all", count == 1 ? "its" : "each one's");
}

std::string idle_sentence(const Summary& summary) {
  if (startup_dominates(summary)) {
    return fmt::format(" {} of the idle time is one-time start-up.",
                       duration_text(summary.gaps[analysis::Cause::startup]));
  }
  const RunPart* const part = main_loop(summary);
  if (part == nullptr) return "";
  const analysis::Loop& loop = summary.loops[part->loop];
  const std::string course =
      fmt::format("{} of typically {}", count_of(loop.iterations, "iteration"),
                  duration_text(loop.typical_iteration));
  if (idle_loop(summary) != nullptr) return " It idles mostly in one loop: " + course + ".";
  Ns in_loops = 0;
  for (const RunPart& one : summary.parts) {
    if (one.kind == RunPart::Kind::loop) in_loops += one.gaps.total();
  }
  const bool is_outside = idle_matters(summary) && in_loops < summary.totals.gpu_idle / 3;
  return fmt::format(" The main loop has {}{}.", course,
                     is_outside ? "; most idle time lies outside it" : "");
}

std::string run_sentence(const Report& report) {
  const model::Catalog& catalog = report.recording.catalog();
  const analysis::Totals& totals = report.summary.totals;
  if (totals.wall == 0) return "";
  // Other tools may have seen only a part of the run.
  std::string text =
      catalog.run.source == "kernscope" ? " The whole run took " : " The whole trace covers ";
  text += duration_text(totals.wall);
  if (!catalog.windows.empty()) {
    text += ", with capture on for " + duration_text(totals.captured);
  } else if (totals.before_first_call > totals.wall / 10) {
    text += fmt::format(", {} of it before CUDA", duration_text(totals.before_first_call));
  }
  const std::string& ending = catalog.run.ending;
  if (ending.starts_with("signal ") ||
      (ending.starts_with("exit code ") && ending != "exit code 0")) {
    text += ", and ended with " + detail(ending);
  }
  return text + '.';
}

}  // namespace

std::string headline(const Summary& summary) {
  if (std::string shortage = out_of_memory_sentence(summary); !shortage.empty()) return shortage;
  if (std::string timers = wrong_timer_sentence(summary.timers); !timers.empty()) return timers;
  if (summary.devices.empty()) return gpu_sentence(summary);
  const bool idles = idle_matters(summary);
  const Ns time = idles ? summary.totals.gpu_idle : summary.totals.gpu_busy;
  return fmt::format("The {} {} {} of the time{}.",
                     summary.devices.size() == 1 ? "GPU is" : "GPUs are", idles ? "idle" : "busy",
                     share_text(time, gpu_span(summary)),
                     startup_dominates(summary) ? ", mostly for one-time set-up" : "");
}

std::string verdict_sentences(const Report& report) {
  const Summary& summary = report.summary;
  const std::string gpu = gpu_sentence(summary),
                    rest = idle_sentence(summary) + run_sentence(report);
  return gpu != headline(summary) ? gpu + rest : rest.substr(rest.empty() ? 0 : 1);
}

Lines verdict(const Report& report) {
  const Summary& summary = report.summary;
  Lines lines = wrapped_sentences(wrong_timer_sentence(summary.timers), default_columns);
  if (std::string shortage = out_of_memory_sentence(summary); !shortage.empty()) {
    lines.insert(lines.begin(), std::move(shortage));
  }
  const std::size_t emphasized = std::max<std::size_t>(lines.size(), 1);
  const std::string text = gpu_sentence(summary) + idle_sentence(summary) + run_sentence(report);
  for (std::string& line : wrapped_sentences(text, default_columns))
    lines.push_back(std::move(line));
  for (std::size_t line = 0; line < emphasized; ++line) {
    lines[line] = styled(lines[line], Style::bold, report.options.screen);
  }
  return lines;
}

}  // namespace kernscope::report
