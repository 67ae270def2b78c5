#include "analysis/stages/label_stage.hpp"
#include "base/text.hpp"
#include "base/theme.hpp"
#include "panels/guide.hpp"
#include "panels/tables.hpp"
#include "report/row_names.hpp"
#include "support/units.hpp"
#include "timeline/looks.hpp"

namespace kernscope::viewer {
namespace {

using analysis::Stage;
using analysis::Summary;
using model::Kind;
using model::Ns;

/// Events of one name, or a stage.
struct Entry {
  std::string name;
  analysis::Timing timing;
  std::optional<timeline::Subject> subject;  // A stage has none.
  Stage stage = Stage::other;
  std::optional<Ns> median;
  std::string note;
};

using Entries = std::shared_ptr<const std::vector<Entry>>;

Entry entry_of(const analysis::Transfers& row, Kind kind) {
  Entry entry{report::row_name(row),
              row.timing,
              {{kind, row.name, row.source, row.target}},
              analysis::stage_unless_kernel({.kind = kind, .direction = row.direction})};
  if (row.faults > 0) entry.note = count_of(row.faults, "fault");
  if (row.bytes > 0) entry.note = size_text(row.bytes);
  if (bandwidth(row.bytes, row.timing.total)) {
    entry.note += " at " + bandwidth_text(row.bytes, row.timing.total);
  }
  return entry;
}

enum class Paging { included, left_out };

std::vector<Entry> operations_of(const Summary& summary, Paging paging) {
  std::vector<Entry> entries;
  for (const analysis::KernelTimes& kernel : summary.kernels) {
    entries.push_back({report::row_name(kernel),
                       kernel.timing,
                       {{Kind::kernel, kernel.name}},
                       kernel.stage,
                       kernel.median,
                       kernel.site});
  }
  for (const auto& row : summary.copies) entries.push_back(entry_of(row, Kind::copy));
  for (const auto& row : summary.memsets) entries.push_back(entry_of(row, Kind::memset));
  if (paging == Paging::included) {
    for (const auto& row : summary.paging) entries.push_back(entry_of(row, Kind::paging));
  }
  analysis::sort_longest_first(entries);
  return entries;
}

std::shared_ptr<const Summary> operations_in(const Scope& scope, const Progress& progress) {
  const Summary* whole = scope.timeline->summary();
  if (!scope.range) return {scope.timeline, whole};
  return std::make_shared<Summary>(
      timeline::operations_in(scope.timeline->recording(), *whole, *scope.range, progress));
}

// As on the timeline.
QColor colour_of(const Entry& entry) {
  if (!entry.subject) return Theme::of_stage(entry.stage);
  return theme().of_look(
      {.tone = timeline::tone_of(entry.subject->kind, entry.name), .text = entry.name});
}

timeline::Subjects subjects_of(const std::vector<Entry>& entries, std::size_t row) {
  if (const auto& own = entries[row].subject) return {*own};
  timeline::Subjects subjects;
  while (++row < entries.size()) {
    const auto& subject = entries[row].subject;
    if (!subject) break;
    subjects.insert(*subject);
  }
  return subjects;
}

std::vector<Column> share_columns(const Entries& entries, Ns whole, bool by_stage) {
  const auto total = [entries](std::size_t row) { return (*entries)[row].timing.total; };
  const auto amount = [=](std::size_t row) { return static_cast<double>(total(row)); };
  const auto bars = [=, longest = entries->empty() ? 0 : amount(0)](std::size_t row) {
    const Entry& entry = (*entries)[row];
    const QColor colour = by_stage ? Theme::of_stage(entry.stage) : colour_of(entry);
    const bool is_part = by_stage && entry.subject;
    return std::vector<Column::Bar>{
        {share_of(amount(row), longest), mixed(colour, theme().surface, is_part ? 0.45 : 0)}};
  };
  return {time_column("Total", "The sum of their durations. Overlap counts twice.", total),
          {.title = "Share",
           .explanation = "Of the total of all rows.",
           .text = [=](std::size_t row) { return share_text(total(row), whole); },
           .amount = amount},
          {.kind = Column::Kind::bars, .amount = amount, .bars = bars, .minor = 1}};
}

/// The first entry is the longest. `whole` is what shares are of.
Table table_of(const Scope& scope, const Entries& entries, const char* title, Ns whole) {
  const auto timing = [entries](std::size_t row) { return (*entries)[row].timing; };
  const bool by_stage = !entries->empty() && !entries->front().subject;
  Table table{.size = entries->size()};
  table.columns = {{.kind = Column::Kind::name,
                    .title = title,
                    .text = [entries](std::size_t row) { return (*entries)[row].name; },
                    .colour = [entries](std::size_t row) { return colour_of((*entries)[row]); }},
                   count_column("Count", [=](std::size_t row) { return timing(row).count; })};
  for (Column& column : share_columns(entries, whole, by_stage)) table.columns.push_back(column);
  table.columns.push_back(time_column(
      "Mean", "", [=](std::size_t row) { return timing(row).mean(); }, 2));
  table.columns.push_back(time_column(
      "Max", "", [=](std::size_t row) { return timing(row).max; }, 4));
  table.full_name = [entries](std::size_t row) {
    const Entry& entry = (*entries)[row];
    return entry.subject && entry.subject->kind == Kind::kernel ? entry.subject->name : entry.name;
  };
  table.subjects = [entries](std::size_t row) { return subjects_of(*entries, row); };
  table.reveal = [guide = scope.guide, entries](std::size_t row) {
    guide->to_longest(subjects_of(*entries, row));
  };
  return table;
}

Entries shared(std::vector<Entry> entries) {
  return std::make_shared<std::vector<Entry>>(std::move(entries));
}

QString no_work_text(const Scope& scope) {
  return scope.range ? "No GPU work starts in the selected range."
                     : "This recording holds no GPU work.";
}

}  // namespace

QString where_text(const std::optional<model::Window>& range) {
  return range ? "in the selected " + duration(range->end - range->start) : "in the whole run";
}

Table kernel_table(const Scope& scope, const Progress& progress) {
  const std::shared_ptr<const Summary> summary = operations_in(scope, progress);
  const Entries entries = shared(operations_of(*summary, Paging::included));
  Table table = table_of(scope, entries, "Kernel or copy", analysis::combined(*entries).total);
  const auto median = [entries](std::size_t row) { return (*entries)[row].median; };
  table.columns.insert(table.columns.end() - 1, time_column("Median", "", median, 5));
  const bool has_lines = std::ranges::any_of(
      summary->kernels, [](const analysis::KernelTimes& kernel) { return !kernel.site.empty(); });
  table.columns.push_back({.kind = Column::Kind::note,
                           .title = has_lines ? "Source line or size" : "Size",
                           .text = [entries](std::size_t row) { return (*entries)[row].note; },
                           .minor = has_lines ? 3 : 6});
  const analysis::Totals& totals = summary->totals;
  table.caption = plain(count_of(totals.kernels, "kernel") + " and " + count_text(totals.copies) +
                        (totals.copies == 1 ? " copy " : " copies ")) +
                  where_text(scope.range);
  table.why_empty = no_work_text(scope);
  return table;
}

Table stage_table(const Scope& scope, const Progress& progress) {
  const std::shared_ptr<const Summary> summary = operations_in(scope, progress);
  const std::vector<Entry> operations = operations_of(*summary, Paging::left_out);
  std::vector<Entry> entries;
  std::vector<std::int32_t> depths;
  for (const analysis::StageTimes& row : summary->stages) {
    const auto stage = static_cast<Stage>(std::ranges::find(analysis::stage_names, row.name) -
                                          analysis::stage_names);
    entries.push_back(
        {.name = row.name, .timing = row.timing, .stage = stage, .note = row.longest});
    depths.push_back(0);
    for (const Entry& operation : operations) {
      if (operation.stage == stage) entries.emplace_back(operation).note.clear();
    }
    depths.resize(entries.size(), 1);
  }
  const Entries all = shared(std::move(entries));
  Table table = table_of(scope, all, "Stage", analysis::combined(summary->stages).total);
  table.columns.push_back({.kind = Column::Kind::note,
                           .title = "Above all",
                           .explanation = "The kernel or copy with the most time in the stage.",
                           .text = [all](std::size_t row) { return (*all)[row].note; },
                           .minor = 3});
  table.depths = std::move(depths);
  table.starts_folded = true;
  table.caption = "GPU time by stage " + where_text(scope.range);
  table.why_empty = no_work_text(scope);
  return table;
}

Table call_table(const Scope& scope, const Progress& progress) {
  const std::vector<analysis::CallTimes> calls =
      scope.range ? timeline::calls_in(scope.timeline->recording(), *scope.range, progress).calls
                  : scope.timeline->summary()->calls;
  std::vector<Entry> entries;
  entries.reserve(calls.size());
  for (const auto& [name, timing] : calls) entries.push_back({name, timing, {{Kind::call, name}}});
  const analysis::Timing all = analysis::combined(calls);
  Table table = table_of(scope, shared(std::move(entries)), "CUDA call", all.total);
  table.caption = plain(count_of(all.count, "call")) + ' ' + where_text(scope.range);
  table.why_empty = scope.range ? "No CUDA call starts in the selected range."
                                : "This recording holds no CUDA calls.";
  return table;
}

}  // namespace kernscope::viewer
