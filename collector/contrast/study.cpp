#include <cmath>

#include "contrast/page.hpp"
#include "report/json_writer.hpp"
#include "support/text.hpp"
#include "support/units.hpp"

namespace kernscope::contrast {
namespace {

using compare::Verdict;
using sweep::Column;
using sweep::Outcome;

std::optional<std::int64_t> whole(std::optional<double> number) {
  return number ? std::optional<std::int64_t>(std::llround(*number)) : std::nullopt;
}

std::string cell_text(const Column& column, const sweep::Cell& cell) {
  if (!column.is_baseline) return speedup_text(cell.speedup, cell.verdict);
  return cell.median_ns ? duration_text(std::llround(*cell.median_ns)) : "-";
}

void write_page(const Outcome& outcome, Page page) {
  if (outcome.simulated) page.paragraph(simulated_notice);
  if (!outcome.columns.empty()) {
    page.paragraph(subject_sentence(outcome));
    page.table(speedup_table(outcome));
    page.paragraph(marks_sentence(outcome));
  }
  for (const std::string& problem : problems_of(outcome)) page.paragraph(problem);
}

void write_csv(const Outcome& outcome, report::Output& out) {
  CsvRow csv(out);
  for (const char* title :
       {"row", "input", "gpu", "variant", "runs", "median_ns", "speedup", "verdict"}) {
    csv.text(title);
  }
  for (const std::string& property : outcome.properties) csv.text(property);
  csv.end("note");
  const auto write = [&](std::string_view kind, std::string_view input, const Column& column,
                         const sweep::Cell& cell, bool is_judged, const auto& property_at) {
    csv.text(kind).text(input).text(column.gpu).text(column.variant);
    csv.number(kind == "input" ? std::optional<double>(cell.runs) : std::nullopt);
    csv.number(cell.median_ns).number(cell.speedup);
    csv.text(is_judged && cell.speedup ? name_of(cell.verdict) : "");
    for (std::size_t at = 0; at < outcome.properties.size(); ++at) csv.number(property_at(at));
    csv.end(outcome.simulated ? "simulated" : "");
  };
  const auto nothing = [](std::size_t) { return std::optional<double>(); };
  for (const Column& column : outcome.columns) {
    for (std::size_t row = 0; row < outcome.inputs.size(); ++row) {
      const sweep::Input& input = outcome.inputs[row];
      write("input", input.name, column, column.cells[row], true, [&](std::size_t at) {
        const auto value = input.properties.find(outcome.properties[at]);
        return value != input.properties.end() ? std::optional(value->second) : std::nullopt;
      });
    }
    if (column.is_baseline) continue;
    write("minimum", "", column, {.speedup = column.min_speedup}, false, nothing);
    write("geomean", "", column, {0, {}, column.geomean_speedup, column.verdict}, true, nothing);
    write("maximum", "", column, {.speedup = column.max_speedup}, false, nothing);
    write("correlation", "", column, {}, false,
          [&](std::size_t at) { return column.correlations[at].r; });
  }
}

void write_variant(const Outcome& outcome, const Column& column, report::JsonDocument& json) {
  json.field("name", column.variant);
  json.field("gpu", column.gpu);
  json.field("baseline", column.is_baseline);
  json.field("min_speedup", column.min_speedup);
  json.field("geomean_speedup", column.geomean_speedup);
  json.field("max_speedup", column.max_speedup);
  json.field("verdict", name_of(column.verdict));
  json.object("correlations", [&] {
    for (const auto& found : column.correlations) json.field(found.property, found.r);
  });
  json.array("significant_correlations", [&] {
    for (const auto& found : column.correlations) {
      if (found.significant) json.value(found.property);
    }
  });
  json.rows("inputs", column.cells, [&](report::JsonRow& row, const sweep::Cell& cell) {
    row.field("name", outcome.inputs[&cell - column.cells.data()].name);
    row.field("runs", static_cast<std::int64_t>(cell.runs));
    row.field("median_ns", whole(cell.median_ns));
    row.field("speedup", cell.speedup);
    row.field("verdict", name_of(cell.verdict));
  });
}

void write_json(const Outcome& outcome, report::Output& out) {
  report::JsonStream stream{out};
  report::JsonDocument json(stream);
  json.object([&] {
    json.field("schema", 1);
    json.field("simulated", outcome.simulated);
    json.field("phase", outcome.phase.empty() ? std::nullopt : std::optional(outcome.phase));
    json.field("tolerance", outcome.tolerance);
    json.field("answers_checked", outcome.answers_checked);
    json.array("variants", [&] {
      for (const Column& column : outcome.columns) {
        json.object([&] { write_variant(outcome, column, json); });
      }
    });
    json.rows("inputs", outcome.inputs, [](report::JsonRow& row, const sweep::Input& input) {
      row.field("name", input.name);
      row.field("answers_differ", input.answers_differ);
      row.object("properties", [&] {
        for (const auto& [name, value] : input.properties) row.field(name, value);
      });
    });
    json.rows("failures", outcome.failures,
              [](report::JsonRow& row, const sweep::Failure& failure) {
                row.field("input", failure.input);
                row.field("variant", failure.variant);
                row.field("runs", static_cast<std::int64_t>(failure.runs));
                row.field("reason", failure.reason);
                row.field("folder", valid_utf8(failure.folder));
              });
    json.array("warnings", [&] {
      for (const std::string& warning : outcome.warnings) json.value(warning);
    });
  });
  out.line();
}

}  // namespace

std::string speedup_text(std::optional<double> speedup, std::optional<Verdict> verdict) {
  if (!speedup) return "- ";
  const char mark = verdict == Verdict::same ? '=' : verdict == Verdict::unclear ? '?' : ' ';
  return fmt::format("{:.{}f}x{}", *speedup, *speedup < 0.1 ? 4 : 2, mark);
}

std::string correlation_text(const sweep::Correlation& correlation) {
  if (!correlation.r) return "- ";
  return fmt::format("{:+.2f}{}", *correlation.r, correlation.significant ? ' ' : '?');
}

std::vector<Cells> speedup_table(const Outcome& outcome) {
  std::vector<Cells> rows;
  const auto add_row = [&](const std::string& name, bool for_baseline, const auto& text_of) {
    Cells& row = rows.emplace_back(1, name);
    for (const Column& column : outcome.columns) {
      row.push_back(for_baseline || !column.is_baseline ? text_of(column) : "");
    }
  };
  add_row("INPUT", true,
          [](const Column& column) { return column.variant + (column.is_baseline ? "" : " "); });
  if (outcome.gpus.size() > 1) {
    add_row("GPU", true,
            [](const Column& column) { return column.gpu + (column.is_baseline ? "" : " "); });
  }
  for (std::size_t row = 0; row < outcome.inputs.size(); ++row) {
    add_row(outcome.inputs[row].name, true,
            [&](const Column& column) { return cell_text(column, column.cells[row]); });
  }
  if (outcome.columns.size() == outcome.gpus.size()) return rows;
  rows.emplace_back(rows.front().size());
  add_row("minimum", false, [](const Column& of) { return speedup_text(of.min_speedup); });
  add_row("geometric mean", false,
          [](const Column& of) { return speedup_text(of.geomean_speedup, of.verdict); });
  add_row("maximum", false, [](const Column& of) { return speedup_text(of.max_speedup); });
  for (std::size_t index = 0; index < outcome.properties.size(); ++index) {
    add_row("r with " + outcome.properties[index], false,
            [&](const Column& of) { return correlation_text(of.correlations[index]); });
  }
  return rows;
}

Paragraphs problems_of(const Outcome& outcome) {
  Paragraphs problems;
  for (const sweep::Input& input : outcome.inputs) {
    if (!input.answers_differ) continue;
    problems.push_back("ANSWERS DIFFER for " + input.name + ", so it has no speed-up.");
  }
  for (const sweep::Failure& failure : outcome.failures) {
    problems.push_back(fmt::format("FAILED: {} of {} on {}: {} (see {})",
                                   count_of(static_cast<std::int64_t>(failure.runs), "run"),
                                   failure.variant, failure.input, failure.reason, failure.folder));
  }
  problems.insert(problems.end(), outcome.warnings.begin(), outcome.warnings.end());
  return problems;
}

std::string subject_sentence(const Outcome& outcome) {
  return fmt::format("The median time of {} under {}{}, and the speed-up of the others over it.",
                     outcome.phase.empty() ? "the GPU's whole span" : outcome.phase,
                     outcome.columns.front().variant,
                     outcome.gpus.size() == 1 ? " (" + outcome.gpus.front() + ')' : "");
}

std::string marks_sentence(const Outcome& outcome) {
  const bool agree = outcome.answers_checked && outcome.is_clean();
  return fmt::format("A ? could be noise, and = is the same to within {:g}%.{}",
                     100 * outcome.tolerance, agree ? " All answers agree." : "");
}

void write_study(const Outcome& outcome, Format format, const report::Screen& screen,
                 report::Output& out) {
  if (format == Format::json) return write_json(outcome, out);
  if (format == Format::csv) return write_csv(outcome, out);
  write_page(outcome, Page(format, screen, out));
}

}  // namespace kernscope::contrast
