#include <fmt/format.h>

#include "report/formats.hpp"
#include "report/profile.hpp"
#include "report/traces.hpp"
#include "support/text.hpp"

namespace kernscope::report {
namespace {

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
    write_quoted(note_title);
    out_.line();
  }

  void add(const Value& value) {
    if (const auto* text = std::get_if<std::string_view>(&value)) write_quoted(*text);
    if (const auto* number = std::get_if<std::int64_t>(&value)) {
      out_.write(fmt::format_int(*number).c_str());
    }
    out_.put(',');
  }

  void add_percent(double percent) { out_.write(fmt::format("{:.6f},", percent)); }

  void end_row() {
    if (!note_.empty()) write_quoted(note_);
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
  void write_quoted(std::string_view text) {
    std::string escaped;
    const auto is_plain = [](char letter) { return letter >= ' ' && letter <= '~'; };
    if (!std::all_of(text.begin(), text.end(), is_plain)) text = escaped = printable(text);
    out_.put('"');
    // A spreadsheet would run such a cell as a formula, even in quotes.
    const std::size_t first = text.find_first_not_of(' ');
    if (first != std::string_view::npos &&
        std::string_view("=+-@").find(text[first]) != std::string_view::npos) {
      out_.put('\'');
    }
    for (std::size_t quote = 0; (quote = text.find('"')) != std::string_view::npos;) {
      out_.write(text.substr(0, quote));
      out_.write("\"\"");
      text.remove_prefix(quote + 1);
    }
    out_.write(text);
    out_.put('"');
  }

  Output& out_;
  std::string note_;
  std::size_t columns_ = 0;
  bool has_rows_ = false;
};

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
  if (options.summary || !(options.gpu_trace || options.api_trace)) {
    write_profile(report.summary, table);
  }
  if (options.gpu_trace) write_trace(gpu_trace, report.recording, table);
  if (options.api_trace) write_trace(api_trace, report.recording, table);
}

}  // namespace kernscope::report
