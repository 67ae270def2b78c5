#pragma once

#include <string>
#include <vector>

#include "contrast/contrast.hpp"
#include "contrast/wording.hpp"

namespace kernscope::contrast {

/// Paragraphs and tables, as text or as Markdown. What it is given may hold any character.
class Page {
 public:
  Page(Format format, const report::Screen& screen, report::Output& out)
      : is_markdown_(format == Format::markdown), screen_(screen), out_(out) {}

  void paragraph(std::string_view text);

  /// The first row is the header. Text fits the names in the first column to the screen.
  void table(std::vector<Cells> rows);

 private:
  void separate();
  void markdown_table(const std::vector<Cells>& rows);

  bool is_markdown_, is_empty_ = true;
  const report::Screen& screen_;
  report::Output& out_;
};

/// A row of a CSV file. Each cell that is added ends with a comma, and the note ends the row.
class CsvRow {
 public:
  explicit CsvRow(report::Output& out) : out_(out) {}

  CsvRow& text(std::string_view text);
  CsvRow& number(std::optional<double> number);
  void end(std::string_view note);

 private:
  report::Output& out_;
};

}  // namespace kernscope::contrast
