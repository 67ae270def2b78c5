#include "report/overview.hpp"

#include "report/cells.hpp"
#include "report/heading.hpp"
#include "report/sections.hpp"
#include "report/style.hpp"
#include "support/text.hpp"

namespace kernscope::report {
namespace {

constexpr std::size_t max_lines = 43;
constexpr std::size_t max_warning_lines = 12;
constexpr std::size_t lines_above_rows = 2;  // A blank one and the header.
constexpr std::size_t min_section_lines = 2, max_lines_per_claim = 4;
constexpr std::size_t min_figures = 4;
constexpr int column_gap = 2;
constexpr int min_name_width = 20;

/// The rows that are shown of a section, after its header.
struct Table {
  std::vector<Row> rows;
  bool has_rest = false;  // The last row sums up those that are left out.
};

// How many lines each section gets below its header.
std::vector<std::size_t> share_out(const std::vector<Section>& all, std::size_t room) {
  std::vector<std::size_t> lines;
  std::size_t used = 0;
  for (const Section& section : all) {
    used += lines_above_rows + lines.emplace_back(std::min(section.size, min_section_lines));
  }
  for (; used < room; ++used) {
    std::size_t next = all.size();
    for (std::size_t i = 0; i < all.size(); ++i) {
      if (lines[i] == std::min(all[i].size, all[i].claim * max_lines_per_claim)) continue;
      if (next == all.size() || lines[i] * all[next].claim < lines[next] * all[i].claim) next = i;
    }
    if (next == all.size()) break;
    ++lines[next];
  }
  return lines;
}

Table table_of(const Section& section, std::size_t lines) {
  Table table{{section.header}, lines < section.size};
  const std::size_t shown = table.has_rest ? lines - 1 : lines;
  for (std::size_t index = 0; index < shown; ++index) table.rows.push_back(section.row(index));
  if (table.has_rest) table.rows.push_back(section.rest(shown));
  for (Row& row : table.rows) row.name = printable(row.name);
  return table;
}

/// One set of columns for all tables, so that their figures line up down the screen.
class Layout {
 public:
  Layout(const std::vector<Table>& tables, const Screen& screen) : screen_(screen) {
    for (const Table& table : tables) {
      for (const Row& row : table.rows) measure(row);
    }
    int room = std::max(screen.columns, default_columns);
    for (const int width : widths_) room -= width;
    for (; name_width_ > room && widths_.size() > min_figures; widths_.pop_back()) {
      room += widths_.back();
    }
    name_width_ = std::min(std::max(name_width_, min_name_width), room);
  }

  void write(const Table& table, Output& out) const {
    std::vector<std::string> names;
    for (const Row& row : table.rows) names.push_back(row.name);
    names = fitted_names(names, name_width_);
    out.line();
    for (std::size_t row = 0; row < names.size(); ++row) {
      const std::string text = line(names[row], table.rows[row]);
      const bool is_rest = table.has_rest && row + 1 == names.size();
      if (row == 0 || is_rest) {
        out.line(styled(text, is_rest ? Style::faint : Style::bold, screen_));
      } else {
        out.line(text);
      }
    }
  }

 private:
  void measure(const Row& row) {
    name_width_ = std::max(name_width_, width_of(row.name));
    widths_.resize(std::max(widths_.size(), row.figures.size()));
    for (std::size_t column = 0; column < row.figures.size(); ++column) {
      widths_[column] = std::max(widths_[column], column_gap + width_of(row.figures[column]));
    }
  }

  std::string line(const std::string& name, const Row& row) const {
    std::string text = padded_right(name, name_width_);
    for (std::size_t column = 0; column < std::min(row.figures.size(), widths_.size()); ++column) {
      text += padded_left(row.figures[column], widths_[column]);
    }
    text.erase(text.find_last_not_of(' ') + 1);
    return text;
  }

  const Screen& screen_;
  int name_width_ = 0;
  std::vector<int> widths_;
};

Lines top_lines(const Report& report) {
  Lines lines = warnings(report);
  if (lines.size() > max_warning_lines) {
    lines.resize(max_warning_lines);
    lines.back() = "... and more, which --print-summary shows.";
  }
  if (!lines.empty()) lines.emplace_back();
  lines.insert(lines.begin(), {title(report), ""});
  for (std::string& line : verdict(report)) lines.push_back(std::move(line));
  return lines;
}

}  // namespace

void write_overview(const Report& report, Output& out) {
  const Lines top = top_lines(report);
  const std::vector<Section> all = sections(report.summary);
  const Lines footer{"", "More: --print-summary, --print-gpu-trace, --print-api-trace"};
  const std::vector<std::size_t> lines = share_out(all, max_lines - top.size() - footer.size());
  std::vector<Table> tables;
  for (std::size_t i = 0; i < all.size(); ++i) tables.push_back(table_of(all[i], lines[i]));

  const Layout layout(tables, report.options.screen);
  for (const std::string& line : top) out.line(line);
  for (const Table& table : tables) layout.write(table, out);
  if (tables.empty()) return;
  for (const std::string& line : footer) out.line(line);
}

}  // namespace kernscope::report
