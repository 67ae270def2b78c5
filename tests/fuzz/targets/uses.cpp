#include "report/report.hpp"
#include "targets/targets.hpp"
#include "timeline/breakdown.hpp"
#include "timeline/timeline.hpp"

namespace kernscope::fuzz {
namespace {

using report::Format;
using report::Options;
using timeline::no_deadline;
using timeline::Timeline;

void write_reports(const model::Recording& recording, const analysis::Summary& summary) {
  report::Output out([](std::string_view) {});
  report::write_chrome_trace(recording, out);
  report::write_report(recording, summary, {}, out);
  Options every_table;
  for (bool Options::*table :
       {&Options::summary, &Options::gpu_trace, &Options::api_trace, &Options::findings,
        &Options::timers, &Options::phases, &Options::loops, &Options::gaps, &Options::launches,
        &Options::iterations, &Options::stages, &Options::host_code, &Options::memory,
        &Options::shapes}) {
    Options csv{.format = Format::csv};
    csv.*table = every_table.*table = true;
    report::write_report(recording, summary, csv, out);
  }
  for (const Format format : {Format::text, Format::json}) {
    every_table.format = format;
    report::write_report(recording, summary, every_table, out);
  }
}

void draw(const Timeline& shown, timeline::RowId row, const timeline::View& view) {
  std::vector<timeline::Piece> pieces;
  std::vector<float> shares;
  std::vector<std::int64_t> amounts;
  const timeline::Row& what = shown.rows()[row];
  if (what.kind == timeline::RowKind::utilisation) shown.shares(row, view, no_deadline, shares);
  shown.amounts(row, view, no_deadline, amounts);
  shown.critical_pieces(row, view, no_deadline, pieces);
  for (std::int32_t level = 0; level < what.levels; ++level) {
    shown.pieces(row, level, view, no_deadline, pieces);
    for (const timeline::Piece& piece : pieces) shown.look(piece.look);
  }
}

void step_through(const Timeline& shown, timeline::RowId row, model::Window window) {
  std::optional<timeline::Item> item = shown.item_at(row, 0, window);
  for (int step = 0; item && step < 3; ++step) {
    shown.details(*item);
    item = shown.neighbour(*item, step > 0);
  }
}

void break_down(const Timeline& shown, const analysis::Summary& summary, model::Window window) {
  for (const analysis::Finding& finding : summary.findings) shown.evidence(finding);
  shown.phases_in(window, no_progress);
  shown.timers_in(window, no_progress);
  shown.gaps_in(window);
  timeline::operations_in(shown.recording(), summary, window);
  timeline::histogram_of(shown.recording(), {{model::Kind::call, "cudaLaunchKernel"}}, window);
}

void look_round(const Timeline& shown) {
  const model::Run& run = shown.recording().catalog().run;
  const model::Window working = shown.working_stretch();
  for (timeline::RowId row = 0; row < std::ssize(shown.rows()); ++row) {
    draw(shown, row, {run.start, run.end + 1, 7});
    draw(shown, row, {working.start, working.end + 1, 100});
    step_through(shown, row, {run.start, run.end});
  }
  shown.find(shown.looks_matching("a"), {.start = run.start}, true, no_progress);
  if (shown.summary() != nullptr) break_down(shown, *shown.summary(), working);
}

}  // namespace

void use_in_every_way(model::Recording recording) {
  const auto plain =
      timeline::plain_timeline(std::make_shared<const model::Recording>(std::move(recording)));
  look_round(*plain);
  const auto explained = timeline::explained_timeline(*plain);
  look_round(*explained);
  write_reports(explained->recording(), *explained->summary());
}

}  // namespace kernscope::fuzz
