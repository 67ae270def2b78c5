#include "report/host_sections.hpp"

#include <algorithm>
#include <map>
#include <span>

#include "analysis/host/host_code.hpp"
#include "report/highlights.hpp"
#include "support/units.hpp"

namespace kernscope::report {
namespace {

using analysis::HostCode;
using analysis::HostTime;
using analysis::Summary;
using model::Ns;
using Place = HostCode::Place;

const HostCode& code_of(const Summary& summary) {
  static const HostCode none;
  return summary.host_code ? *summary.host_code : none;
}

std::vector<std::string> phase_paths(const Summary& summary) {
  std::vector<std::string> paths;
  for_each_path(summary, [&](const auto&, std::string_view path) { paths.emplace_back(path); });
  return paths;
}

Row row_of(const HostCode& code, const Place& place, Ns whole) {
  Row row{was_seen(place) ? text_of(code.frames[place.frame]) : "not seen",
          {duration_text(place.time), share_text(place.time, whole)},
          std::string(model::phrase_for(place.activity))};
  if (place.callee != 0) {
    row.note += (row.note.empty() ? "in " : ", in ") + name_of(code.frames[place.callee]);
  }
  return row;
}

bool lacks_computing(const HostCode& code) {
  return code.is_sampled && std::ranges::find(code.places, model::Activity::computing,
                                              &Place::activity) == code.places.end();
}

// Places come longest first. Those under half a percent share a row.
std::vector<Row> rows_of(const HostCode& code, const std::vector<Place>& places, Ns whole) {
  std::vector<Row> rows;
  auto place = places.begin();
  for (; place != places.end(); ++place) {
    if (!rows.empty() && place->time < whole / 200 && places.end() - place > 1) break;
    rows.push_back(row_of(code, *place, whole));
    if (!was_seen(*place) && lacks_computing(code)) rows.back().note = "no samples of computing";
  }
  if (place == places.end()) return rows;
  Ns rest = 0;
  for (const Place& other : std::span(place, places.end())) rest += other.time;
  rows.push_back(
      {count_of(places.end() - place, "other"), {duration_text(rest), share_text(rest, whole)}});
  return rows;
}

Section section_of(HostTime when, const std::vector<Row>& rows) {
  return {.header = {when == HostTime::gaps ? "HOST CODE IN GAPS" : "BEFORE THE FIRST CUDA CALL",
                     {when == HostTime::gaps ? "idle" : "time", "share"},
                     "doing"},
          .size = rows.size(),
          .row = [rows](std::size_t index) { return rows[index]; },
          .ranking = first_rows(rows.size()),
          .notes_matter = true,
          .counts_rows = false};
}

// `least` is the time that matters.
Section main_functions(const Summary& summary, HostTime when, Ns least) {
  const HostCode& code = code_of(summary);
  const Ns whole = total_time(code, when);
  std::vector<Row> rows;
  for (Place place : by_function(code, code.places, when)) {
    if (whole < least || place.time < whole / (rows.empty() ? 10 : 20)) break;
    place.callee = 0;  // The function and its line need the room.
    rows.push_back(row_of(code, place, whole));
  }
  return section_of(when, rows);
}

void describe(Fields& fields, const HostCode& code, const Place& place,
              std::optional<std::string_view> phase) {
  const HostCode::Frame& frame = code.frames[place.frame];
  fields.text("when", place.when == HostTime::gaps ? "gaps" : "before_cuda");
  fields.text("phase", phase);
  fields.text("function", unless_empty(frame.function));
  fields.text("file", unless_empty(frame.file));
  fields.number("line", known_if(frame.line > 0, frame.line));
  fields.text("activity", model::name_of(place.activity));
  fields.truth("waiting", known_if(place.activity != model::Activity::unspecified,
                                   model::is_waiting(place.activity)));
  fields.text("callee", unless_empty(code.frames[place.callee].function));
  fields.number("time_ns", place.time);
}

void stream_places(const Summary& summary, const Listing::RowSink& sink) {
  if (!summary.host_code) return;
  const std::vector<std::string> paths = phase_paths(summary);
  for (const Place& place : summary.host_code->places) {
    std::optional<std::string_view> phase;
    if (place.phase != model::unknown) phase = paths[place.phase];
    sink([&](Fields& fields) { describe(fields, *summary.host_code, place, phase); });
  }
}

}  // namespace

Section main_host_gap_section(const Summary& summary) {
  return main_functions(summary, HostTime::gaps, gpu_span(summary) / 10);
}

Section main_early_code_section(const Summary& summary) {
  constexpr Ns noticeable = 250'000'000;
  return main_functions(summary, HostTime::before_cuda,
                        std::max(noticeable, summary.totals.captured / 5));
}

Section host_gap_section(const Summary& summary) {
  const HostCode& code = code_of(summary);
  const Ns whole = total_time(code, HostTime::gaps);
  std::map<std::int32_t, std::pair<Ns, std::vector<Place>>> by_phase;
  for (const Place& place : code.places) {
    if (place.when != HostTime::gaps) continue;
    by_phase[place.phase].first += place.time;
    by_phase[place.phase].second.push_back(place);
  }
  const std::vector<std::string> paths = phase_paths(summary);
  const bool has_phases = !by_phase.empty() && by_phase.rbegin()->first != model::unknown;
  std::vector<Row> rows;
  for (const auto& [phase, group] : by_phase) {
    if (has_phases) {
      rows.push_back({phase != model::unknown ? paths[phase] : "outside any phase",
                      {duration_text(group.first), share_text(group.first, whole)}});
    }
    for (Row& row : rows_of(code, group.second, whole)) {
      rows.emplace_back(std::move(row)).name.insert(0, has_phases ? "  " : "");
    }
  }
  return section_of(HostTime::gaps, rows);
}

Section early_code_section(const Summary& summary) {
  const HostCode& code = code_of(summary);
  constexpr HostTime when = HostTime::before_cuda;
  std::vector<Place> places;
  for (const Place& place : code.places) {
    if (place.when == when) places.push_back(place);
  }
  return section_of(when, rows_of(code, places, total_time(code, when)));
}

Section host_activity_section(const Summary& summary) {
  std::map<model::Activity, std::array<Ns, 2>> times;
  for (const Place& place : code_of(summary).places) {
    times[place.activity][static_cast<std::size_t>(place.when)] += place.time;
  }
  std::vector<Row> rows;
  for (const auto& [activity, both] : times) {
    const std::string_view phrase = model::phrase_for(activity);
    rows.push_back({std::string(phrase.empty() ? "unknown" : phrase)});
    for (const Ns time : both) rows.back().figures.push_back(time > 0 ? duration_text(time) : "-");
  }
  return {{"WHAT THE HOST WAS DOING", {"in gaps", "before CUDA"}},
          rows.size(),
          [rows](std::size_t index) { return rows[index]; }};
}

const Listing listing::host_code{
    "host_code", [](Fields& fields) { describe(fields, HostCode(), {}, {}); }, stream_places};

}  // namespace kernscope::report
