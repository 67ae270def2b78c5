#include <fmt/format.h>

#include "report/csv_text.hpp"
#include "report/formats.hpp"
#include "report/host_sections.hpp"
#include "report/listings.hpp"
#include "report/memory_listings.hpp"
#include "report/profile.hpp"
#include "report/shape_listings.hpp"
#include "report/traces.hpp"

namespace kernscope::report {
namespace {

/// A real number that is already spelled out.
struct Digits {
  std::string text;
};
using Cell = std::variant<Value, Digits>;

/// Every row ends with a note of what is wrong with the recording, so that no copy of it loses
/// that.
class CsvTable {
 public:
  CsvTable(const analysis::Summary& summary, Output& out) : out_(out) {
    if (summary.simulated) note_ = "simulated";
    if (!summary.complete) note_ += note_.empty() ? "incomplete" : " incomplete";
  }

  void begin(std::span<const std::string_view> titles, std::string_view note_title) {
    if (columns_ > 0) out_.line();
    columns_ = titles.size();
    has_rows_ = false;
    for (const std::string_view title : titles) add(title);
    write_csv_text(note_title, out_);
    out_.line();
  }

  void add(const Value& value) {
    if (const auto* text = std::get_if<std::string_view>(&value)) write_csv_text(*text, out_);
    if (const auto* number = std::get_if<std::int64_t>(&value)) {
      out_.write(fmt::format_int(*number).c_str());
    }
    out_.put(',');
  }

  void add_cell(const Cell& cell) {
    const auto* digits = std::get_if<Digits>(&cell);
    digits != nullptr ? out_.write(digits->text + ',') : add(std::get<Value>(cell));
  }

  void add_percent(double percent) { out_.write(fmt::format("{:.6f},", percent)); }

  void end_row() {
    if (!note_.empty()) write_csv_text(note_, out_);
    out_.line();
    has_rows_ = true;
  }

  // A table with no rows would have nowhere to carry its note.
  void end() {
    if (has_rows_ || note_.empty()) return;
    out_.write(std::string(columns_, ','));
    end_row();
  }

 private:
  Output& out_;
  std::string note_;
  std::size_t columns_ = 0;
  bool has_rows_ = false;
};

/// Flattens fields into cells: a group lends its name to its fields, and a list is one cell.
class Cells final : public Fields {
 public:
  using Sink = std::function<void(std::string_view group, std::string_view name, const Cell&)>;

  explicit Cells(Sink sink) : sink_(std::move(sink)) {}

  void number(std::string_view name, std::optional<std::int64_t> value) override {
    sink_(group_, name, value ? *value : Value());
  }
  void real(std::string_view name, std::optional<double> value) override {
    sink_(group_, name, Digits{real_text(value).value_or("")});
  }
  void truth(std::string_view name, std::optional<bool> value) override {
    text(name, known_if<std::string_view>(value.has_value(), value == true ? "true" : "false"));
  }
  void text(std::string_view name, std::optional<std::string_view> value) override {
    sink_(group_, name, value ? *value : Value());
  }
  void list(std::string_view name, std::span<const std::string> values) override {
    text(name, fmt::format("{}", fmt::join(values, "; ")));
  }
  void group(std::string_view name, const std::function<void()>& describe) override {
    group_ = name;
    describe();
    group_ = "";
  }

 private:
  Sink sink_;
  std::string_view group_;
};

void write_listing(const Listing& listing, const analysis::Summary& summary, CsvTable& table) {
  std::vector<std::string> titles;
  Cells header([&](std::string_view group, std::string_view name, const Cell& /*cell*/) {
    titles.push_back(fmt::format("{}{}{}", group, group.empty() ? "" : "_", name));
  });
  listing.sample(header);
  table.begin(std::vector<std::string_view>(titles.begin(), titles.end()), "note");
  Cells cells([&](std::string_view, std::string_view, const Cell& cell) { table.add_cell(cell); });
  listing.stream(summary, [&](const Listing::Row& describe) {
    describe(cells);
    table.end_row();
  });
  table.end();
}

void write_profile(const analysis::Summary& summary, CsvTable& table) {
  constexpr std::string_view titles[] = {"Type",    "Time(%)", "Time(ns)", "Calls", "Avg(ns)",
                                         "Min(ns)", "Max(ns)", "Name",     "Bytes"};
  table.begin(titles, "Note");
  for (const ProfilePart& part : profile_of(summary)) {
    for (const ProfileRow& row : part.rows) {
      const analysis::Timing& timing = row.timing;
      table.add(part.type);
      table.add_percent(row.percent);
      for (const auto number :
           {timing.total, timing.count, timing.mean(), timing.min, timing.max}) {
        table.add(number);
      }
      table.add(std::string_view(row.name));
      table.add(row.bytes > 0 ? row.bytes : Value());
      table.end_row();
    }
  }
  table.end();
}

bool has_notes(const analysis::Summary& summary) {
  return !summary.notes.empty() ||
         std::ranges::any_of(summary.phases, [](auto& phase) { return !phase.notes.empty(); });
}

void write_trace(const Trace& trace, const model::Recording& recording, CsvTable& table) {
  table.begin(trace.fields, "note");
  trace.stream(recording, [&](std::span<const Value> row) {
    for (const Value& value : row) table.add(value);
    table.end_row();
  });
  table.end();
}

}  // namespace

void write_csv(const Report& report, Output& out) {
  const Options& options = report.options;
  CsvTable table(report.summary, out);
  if (options.summary || !options.names_a_table()) write_profile(report.summary, table);
  const std::pair<bool, const Listing&> listings[] = {
      {options.timers, listing::timers},
      {options.findings, listing::findings},
      {options.phases, listing::phases},
      {options.phases && !report.summary.operators.empty(), listing::operators},
      {options.phases && has_notes(report.summary), listing::notes},
      {options.loops, listing::parts},
      {options.loops, listing::loops},
      {options.loops, listing::critical_path},
      {options.iterations, listing::iterations},
      {options.stages, listing::stages},
      {options.stages, listing::span_stages},
      {options.gaps || options.stages, listing::devices},
      {options.gaps, listing::gap_sites},
      {options.host_code, listing::host_code},
      {options.memory, listing::memory_pools},
      {options.memory, listing::memory_phases},
      {options.memory, listing::memory_failures},
      {options.memory, listing::memory_holders},
      {options.memory, listing::memory_over_time},
      {options.shapes, listing::shapes},
      {options.shapes, listing::outliers},
      {options.launches, listing::kernels}};
  for (const auto& [is_asked, listing] : listings) {
    if (is_asked) write_listing(listing, report.summary, table);
  }
  if (options.gpu_trace) write_trace(gpu_trace, report.recording, table);
  if (options.api_trace) write_trace(api_trace, report.recording, table);
}

}  // namespace kernscope::report
