#include <fmt/format.h>

#include <cmath>
#include <unordered_map>

#include "report/listings.hpp"
#include "report/row_names.hpp"
#include "report/sections.hpp"
#include "support/units.hpp"

namespace kernscope::report {
namespace {

using analysis::Note;
using analysis::Phase;
using analysis::Summary;
using model::Ns;

std::string rate_text(const Note& note, const Phase& phase) {
  std::optional<double> rate = per_second(note, phase);
  if (!rate) return "";
  constexpr std::string_view prefixes[] = {"", "k", "M", "G", "T"};
  std::size_t prefix = 0;
  for (; *rate >= 999.5 && prefix + 1 < std::size(prefixes); ++prefix) *rate /= 1000;
  const std::string_view unit = note.name == "bytes" ? "B/s" : prefix > 0 ? " edges/s" : "edges/s";
  return fmt::format("{:.3g} {}{}", *rate, prefixes[prefix], unit);
}

Section section_of(Row header, std::vector<Row> rows, std::vector<std::size_t> ranking) {
  const std::size_t size = rows.size();
  return {.header = std::move(header),
          .size = size,
          .row = [rows = std::move(rows)](std::size_t index) { return rows[index]; },
          .ranking = std::move(ranking)};
}

}  // namespace

std::string noted_text(double value) {
  const bool is_count = value >= 0 && value < 1e12 && value == std::floor(value);
  return is_count ? count_text(static_cast<std::int64_t>(value)) : fmt::format("{:.4g}", value);
}

std::string stage_shares(const analysis::Stages& stages) {
  std::vector<std::string> shares;
  for (const std::size_t stage : heaviest_rows({stages.times.begin(), stages.times.end()})) {
    if (stages.times[stage] <= stages.total() / 100) break;
    shares.push_back(fmt::format("{} {}", analysis::stage_names[stage],
                                 share_text(stages.times[stage], stages.total())));
  }
  return fmt::format("{}", fmt::join(shares, ", "));
}

Section stage_section(const Summary& summary) {
  const Ns whole = combined(summary.stages).total;
  std::vector<Row> rows;
  for (const auto& [name, timing, longest] : summary.stages) {
    rows.push_back(
        {name,
         {count_text(timing.count), duration_text(timing.total), share_text(timing.total, whole)},
         longest});
  }
  return section_of({"STAGE", {"ops", "total", "share"}, "above all"}, std::move(rows), {});
}

Section span_stage_section(const Summary& summary) {
  std::vector<Row> rows;
  const auto add = [&](std::string name, const analysis::SpanTimes& times) {
    if (!times.is_known() || times.stages.total() == 0) return;
    rows.push_back({std::move(name), {duration_text(times.gpu)}, stage_shares(times.stages)});
  };
  for (const analysis::Timer& timer : summary.timers) add(place_of(timer), timer.times);
  for (const Phase& phase : summary.phases) add(row_name(phase), phase.times);
  return section_of({"STAGES INSIDE", {"GPU"}, "shares"}, std::move(rows), {});
}

// Rates rank first, and then the run's own notes.
Section note_section(const Summary& summary) {
  std::vector<Row> rows;
  std::vector<double> weights;
  for (const Note& note : summary.notes) {
    rows.push_back({note.name, {count_text(note.count), noted_text(note.last), "-"}});
    weights.push_back(1);
  }
  std::unordered_map<std::string_view, int> namesakes;
  for (const Phase& phase : summary.phases) ++namesakes[phase.name];
  for_each_path(summary, [&](const Phase& phase, std::string_view path) {
    for (const Note& note : phase.notes) {
      rows.push_back(
          {fmt::format("{}: {}", namesakes[phase.name] > 1 ? path : phase.name, note.name),
           {count_text(note.count), noted_text(note.sum), noted_text(note.max)},
           rate_text(note, phase)});
      weights.push_back(rows.back().note.empty() ? 0 : 2);
    }
  });
  const bool has_rates = std::ranges::count(weights, 2) > 0;
  Section section = section_of({"NOTES", {"count", "total", "max"}, has_rates ? "rate" : ""},
                               std::move(rows), heaviest_rows(weights));
  section.notes_matter = has_rates;
  return section;
}

Section overlap_section(const Summary& summary) {
  const auto row = [&summary](std::size_t index) {
    const analysis::DeviceUse& use = summary.devices[index];
    Row shown{row_name(use), {duration_text(use.busy), duration_text(use.compute)}};
    if (use.rank != model::unknown)
      shown.name += fmt::format("{}(rank {})", shown.name.ends_with(' ') ? "" : " ", use.rank);
    for (const auto& [time, hidden] : {std::pair(use.transfer, use.hidden_transfer),
                                       std::pair(use.communication, use.hidden_communication)}) {
      shown.figures.push_back(time > 0 ? duration_text(time) : "-");
      shown.figures.push_back(time > 0 ? share_text(hidden, time) : "-");
    }
    return shown;
  };
  const std::optional<double> excess = imbalance(summary.devices);
  return {{excess ? fmt::format("GPU, imbalance {:.0f}%", *excess * 100) : "GPU",
           {"busy", "compute", "copies", "overlap", "comms", "overlap"}},
          summary.devices.size(),
          row,
          first_rows(summary.devices.size())};
}

}  // namespace kernscope::report
