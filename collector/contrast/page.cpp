#include "contrast/page.hpp"

#include <numeric>

#include "report/cells.hpp"
#include "report/csv_text.hpp"
#include "report/style.hpp"
#include "support/text.hpp"

namespace kernscope::contrast {
namespace {

constexpr int column_gap = 2, min_name_width = 24;

std::string markdown_text(std::string_view text) {
  constexpr std::string_view markup = "\\`*_[]<>|&#~$!@:";
  std::string escaped;
  for (const char letter : printable(text)) {
    if (markup.find(letter) != std::string_view::npos) escaped += '\\';
    escaped += letter;
  }
  return escaped;
}

}  // namespace

void Page::separate() {
  if (!std::exchange(is_empty_, false)) out_.line();
}

void Page::paragraph(std::string_view text) {
  separate();
  if (is_markdown_) return out_.line(markdown_text(text));
  for (const std::string& line : report::wrapped_sentences(printable(text), screen_.columns)) {
    out_.line(line);
  }
}

void Page::markdown_table(const std::vector<Cells>& rows) {
  for (const Cells& row : rows) {
    for (const std::string& cell : row) out_.write("| " + markdown_text(cell) + ' ');
    out_.line("|");
    if (&row != rows.data()) continue;
    for (const std::string& cell : row) out_.write(&cell == row.data() ? "|---" : "|--:");
    out_.line("|");
  }
}

void Page::table(std::vector<Cells> rows) {
  separate();
  if (is_markdown_) return markdown_table(rows);
  std::vector<int> widths(rows.front().size());
  Cells names;
  for (Cells& row : rows) {
    for (std::size_t column = 0; column < row.size(); ++column) {
      row[column] = printable(row[column]);
      const int gap = column > 0 ? column_gap : 0;
      widths[column] = std::max(widths[column], gap + report::width_of(row[column]));
    }
    names.push_back(row.front());
  }
  const int room = screen_.columns - std::accumulate(widths.begin() + 1, widths.end(), 0);
  if (widths.front() > std::max(room, min_name_width)) {
    names = report::fitted_names(names, widths.front() = std::max(room, min_name_width));
  }
  for (std::size_t index = 0; index < rows.size(); ++index) {
    std::string line = report::padded_right(names[index], widths.front());
    for (std::size_t column = 1; column < rows[index].size(); ++column) {
      line += report::padded_left(rows[index][column], widths[column]);
    }
    line.erase(line.find_last_not_of(' ') + 1);
    out_.line(index == 0 ? report::styled(line, report::Style::bold, screen_) : line);
  }
}

CsvRow& CsvRow::text(std::string_view text) {
  if (!text.empty()) report::write_csv_text(text, out_);
  out_.put(',');
  return *this;
}

CsvRow& CsvRow::number(std::optional<double> number) {
  out_.write(number ? fmt::format("{},", *number) : ",");
  return *this;
}

void CsvRow::end(std::string_view note) {
  if (!note.empty()) report::write_csv_text(note, out_);
  out_.line();
}

}  // namespace kernscope::contrast
