#include <cmath>

#include "contrast/page.hpp"
#include "report/json_writer.hpp"
#include "support/text.hpp"
#include "support/units.hpp"

namespace kernscope::contrast {
namespace {

using compare::Change;
using compare::Changes;
using compare::Comparison;
using compare::Difference;
using compare::Verdict;

constexpr std::size_t most_rows = 8;

std::int64_t whole(double number) {
  return std::llround(number);
}

std::string_view verdict_of(const Change& change, Unit unit) {
  if (unit == Unit::time || !change.is_real()) return name_of(change.verdict);
  return change.verdict == Verdict::slower ? "more" : unit == Unit::count ? "fewer" : "less";
}

std::string files_text(const std::vector<std::string>& names) {
  if (names.size() == 1) return names.front();
  return fmt::format("{} runs ({}, ...)", names.size(), names.front());
}

void write_table(const ChangeTable& table, const Changes& changes, Page& page) {
  if (changes.empty()) return;
  std::vector<const Change*> shown;
  for (const Change& change : changes) shown.push_back(&change);
  // What surely changed comes before what may be larger only by chance.
  std::stable_partition(shown.begin(), shown.end(), [](const Change* change) {
    return change->is_real() || change->is_new() || change->is_gone();
  });
  shown.resize(std::min(shown.size(), most_rows));
  std::ranges::sort(shown);
  std::vector<Cells> rows{{std::string(table.title), "before", "after", "change", "verdict"}};
  if (shown.size() < changes.size()) {
    rows[0][0] += fmt::format(" ({} of {})", shown.size(), count_text(std::ssize(changes)));
  }
  for (const Change* change : shown) rows.push_back(cells_of(*change, table.unit));
  if (rows[1].size() > rows[0].size()) rows[0].emplace_back("times");
  page.table(std::move(rows));
}

void add_findings(std::string_view title, const std::vector<analysis::Finding>& findings,
                  Paragraphs& paragraphs) {
  std::string text;
  for (const analysis::Finding& finding : findings) {
    text += (text.empty() ? "" : ", ") + finding.id;
    if (!finding.where.empty()) text += " (" + finding.where + ')';
  }
  if (!text.empty()) paragraphs.push_back(fmt::format("{}: {}.", title, text));
}

void write_page(const Comparison& comparison, Page page) {
  page.paragraph(fmt::format("Before: {}. After: {}.", files_text(comparison.before),
                             files_text(comparison.after)));
  if (comparison.simulated) page.paragraph(simulated_notice);
  page.paragraph(verdict_sentence(comparison));
  for (const model::Notice& warning : comparison.warnings)
    page.paragraph("WARNING: " + warning.text);
  for (const ChangeTable& table : change_tables)
    write_table(table, comparison.*table.changes, page);
  for (const std::string& remark : remarks_on(comparison)) page.paragraph(remark);
}

void write_csv(const Comparison& comparison, report::Output& out) {
  CsvRow csv(out);
  for (const char* title : {"table", "name", "verdict", "before", "after", "change", "margin",
                            "calls_before", "calls_after"}) {
    csv.text(title);
  }
  csv.end("note");
  std::string note = comparison.simulated ? "simulated" : "";
  if (!comparison.complete) note += note.empty() ? "incomplete" : " incomplete";
  const auto write = [&](const ChangeTable& table, const Change& change) {
    const Difference& difference = change.difference;
    csv.text(table.key).text(change.name).text(verdict_of(change, table.unit));
    csv.number(difference.before).number(difference.after).number(difference.amount());
    csv.number(difference.margin).number(change.calls_before).number(change.calls_after).end(note);
  };
  const auto write_words = [&](const char* table, std::string_view name, std::string_view text) {
    csv.text(table).text(name).text(text);
    out.write(",,,,,,");
    csv.end(note);
  };
  write({"overall"}, comparison.overall);
  for (const ChangeTable& table : change_tables) {
    for (const Change& change : comparison.*table.changes) write(table, change);
  }
  for (const auto& finding : comparison.findings_went) write_words("findings", finding.id, "went");
  for (const auto& finding : comparison.findings_came) write_words("findings", finding.id, "came");
  for (const auto& warning : comparison.warnings) write_words("warnings", warning.id, warning.text);
}

void describe(const Change& change, Unit unit, auto& json) {
  const Difference& difference = change.difference;
  const std::string suffix = unit == Unit::time ? "_ns" : unit == Unit::size ? "_bytes" : "";
  json.field("verdict", verdict_of(change, unit));
  json.field("before" + suffix, whole(difference.before));
  json.field("after" + suffix, whole(difference.after));
  json.field("change" + suffix, whole(difference.amount()));
  json.field("margin" + suffix,
             difference.margin ? std::optional(whole(*difference.margin)) : std::nullopt);
  if (change.calls_before + change.calls_after == 0) return;
  json.field("calls_before", whole(change.calls_before));
  json.field("calls_after", whole(change.calls_after));
}

void write_json(const Comparison& comparison, report::JsonDocument& json) {
  const Difference& times = comparison.overall.difference;
  const auto write_names = [&](const char* key, const std::vector<std::string>& names) {
    json.array(key, [&] {
      for (const std::string& name : names) json.value(valid_utf8(name));
    });
  };
  const auto describe_finding = [](report::JsonRow& row, const analysis::Finding& finding) {
    row.field("id", finding.id);
    row.field("where", finding.where);
    row.field("saving_ns", finding.saving);
  };
  json.field("schema", 1);
  json.field("simulated", comparison.simulated);
  json.field("complete", comparison.complete);
  write_names("before", comparison.before);
  write_names("after", comparison.after);
  json.field("timed", valid_utf8(comparison.overall.name));
  describe(comparison.overall, Unit::time, json);
  json.field("speedup", times.after > 0 ? std::optional(times.before / times.after) : std::nullopt);
  json.field("spread_from", times.from_runs ? "runs" : times.margin ? "iterations" : "nothing");
  json.field("tolerance", comparison.tolerance);
  json.rows("warnings", comparison.warnings, [](report::JsonRow& row, const model::Notice& notice) {
    row.field("id", notice.id);
    row.field("text", valid_utf8(notice.text));
  });
  for (const ChangeTable& table : change_tables) {
    json.rows(table.key, comparison.*table.changes,
              [&](report::JsonRow& row, const Change& change) {
                row.field("name", change.name);
                if (table.changes == &Comparison::kernels)
                  row.field("short_name", change.short_name);
                describe(change, table.unit, row);
              });
  }
  json.rows("findings_came", comparison.findings_came, describe_finding);
  json.rows("findings_went", comparison.findings_went, describe_finding);
}

}  // namespace

std::string verdict_sentence(const Comparison& comparison) {
  const Change& overall = comparison.overall;
  const Difference& times = overall.difference;
  const std::string took =
      fmt::format("{} took {} before and {} after", overall.name,
                  duration_text(whole(times.before)), duration_text(whole(times.after)));
  if (overall.verdict == Verdict::same) {
    return fmt::format("SAME, to within {:g}%: {}.", 100 * comparison.tolerance, took);
  }
  if (overall.is_real()) {
    const auto [least, most] = std::minmax(times.before, times.after);
    return fmt::format("{}: {}, a factor of {:.2f}. The difference is {}, give or take {}.",
                       overall.verdict == Verdict::faster ? "FASTER" : "SLOWER", took, most / least,
                       duration_text(whole(most - least)),
                       duration_text(whole(times.margin.value_or(0))));
  }
  if (!comparison.complete) return fmt::format("UNCLEAR: {}, but data is missing.", took);
  if (!times.margin)
    return fmt::format("UNCLEAR: {}, but nothing repeats to show the noise.", took);
  return fmt::format("UNCLEAR: {}. The difference is uncertain by {}.", took,
                     duration_text(whole(*times.margin)));
}

Cells cells_of(const Change& change, Unit unit) {
  const auto text = [&](double amount) {
    if (unit == Unit::size) return size_text(whole(amount));
    return unit == Unit::count ? count_text(whole(amount)) : duration_text(whole(amount));
  };
  const Difference& difference = change.difference;
  const double amount = difference.amount();
  Cells cells{change.short_name, change.is_new() ? "-" : text(difference.before),
              change.is_gone() ? "-" : text(difference.after),
              change.is_real() ? (amount > 0 ? '+' : '-') + text(std::abs(amount)) : ""};
  cells.emplace_back(change.is_new()    ? "new"
                     : change.is_gone() ? "gone"
                                        : verdict_of(change, unit));
  const std::string was = count_text(whole(change.calls_before));
  const std::string is = count_text(whole(change.calls_after));
  if (change.calls_before + change.calls_after > 0) {
    cells.push_back(change.is_new() ? is : was == is || change.is_gone() ? was : was + " > " + is);
  }
  return cells;
}

Paragraphs remarks_on(const Comparison& comparison) {
  Paragraphs remarks;
  add_findings("Findings that went", comparison.findings_went, remarks);
  add_findings("Findings that came", comparison.findings_came, remarks);
  if (!comparison.overall.difference.from_runs) {
    remarks.emplace_back(
        "One run of each cannot show how runs vary. To be sure, record three or more of each: "
        "kernscope compare --before FILE... --after FILE...");
  }
  return remarks;
}

void write_comparison(const Comparison& comparison, Format format, const report::Screen& screen,
                      report::Output& out) {
  if (format == Format::csv) return write_csv(comparison, out);
  if (format != Format::json) return write_page(comparison, Page(format, screen, out));
  report::JsonStream stream{out};
  report::JsonDocument json(stream);
  json.object([&] { write_json(comparison, json); });
  out.line();
}

}  // namespace kernscope::contrast
