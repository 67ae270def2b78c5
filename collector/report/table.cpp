#include "report/table.hpp"

#include <fmt/core.h>

#include <map>
#include <numeric>

#include "report/style.hpp"
#include "support/text.hpp"
#include "support/units.hpp"

namespace kernscope::report {
namespace {

constexpr int column_gap = 2;
// With these, the figures of most tables line up down the screen.
constexpr int usual_name_width = 24, usual_figure_width = 7;
constexpr int min_name_width = 8, max_full_name_width = 48, usual_note_width = 28;

Row printable_row(Row row) {
  row.name = printable(row.name);
  row.note = printable(row.note);
  return row;
}

struct Columns {
  int name = usual_name_width, note = 0;
  std::vector<int> figures;

  void measure(const Row& row) {
    name = std::max(name, width_of(row.name));
    note = std::max(note, width_of(row.note));
    figures.resize(std::max(figures.size(), row.figures.size()));
    for (std::size_t column = 0; column < row.figures.size(); ++column) {
      figures[column] = std::max(figures[column], width_of(row.figures[column]));
    }
  }

  // Of the first few, once they are lined up.
  int figures_width(std::size_t count) const {
    int sum = 0;
    for (const int width : std::span(figures).first(count)) {
      sum += column_gap + std::max(width, usual_figure_width);
    }
    return sum;
  }

  void line_up() {
    for (int& width : figures) width = std::max(width, usual_figure_width);
  }

  void fit(const Section& section, int room) {
    const std::size_t major = figures.size() - section.minor_figures;
    if (!section.notes_matter && name + figures_width(major) + column_gap + note > room) note = 0;
    const int needed = name + (note > 0 && !section.notes_matter ? column_gap + note : 0);
    while (figures.size() > major && needed + figures_width(figures.size()) > room) {
      figures.pop_back();
    }
    if (needed + figures_width(figures.size()) <= room) line_up();
    for (const int width : figures) room -= column_gap + width;
    const int for_notes = section.notes_matter ? column_gap + note : 0;
    name = std::min({name, room, std::max(room - for_notes, usual_name_width)});
    name = std::max(name, min_name_width);
    const int left = room - name - column_gap;
    if (note > left) note = left >= min_name_width ? left : 0;
  }

  // Long names then get a line of their own, and long notes go on in the next.
  void narrow(const Row& header, int room) {
    room -= figures_width(figures.size()) + (note > 0 ? column_gap : 0);
    const int least = width_of(header.name);
    if (room < least + width_of(header.note)) return;
    const int for_notes = std::min({note, usual_note_width, room - least});
    name = std::min(name, room - for_notes);
    note = std::min(note, room - name);
  }

  std::string line(std::string_view shown_name, const Row& row) const {
    std::string text = padded_right(shown_name, name);
    for (std::size_t column = 0; column < figures.size(); ++column) {
      text += padded_left(column < row.figures.size() ? row.figures[column] : "",
                          column_gap + figures[column]);
    }
    if (note > 0) text.append(column_gap, ' ').append(fitted_note(row.note));
    text.erase(text.find_last_not_of(' ') + 1);
    return text;
  }

  // Up to the last comma that fits, or else to the first.
  std::string_view start_of_note(std::string_view text) const {
    while (width_of(text) > note && text.rfind(", ") != std::string_view::npos) {
      text = text.substr(0, text.rfind(", "));
    }
    return text;
  }

  std::string fitted_note(std::string_view text) const {
    return clipped(start_of_note(text), note);
  }

  /// Leaves what fits in the note, and returns a line with the rest, if there is any.
  std::string take_overflow(std::string& text) const {
    if (width_of(text) <= note) return "";
    const std::string_view start = start_of_note(text);
    const std::size_t kept = width_of(start) <= note ? start.size() : 0;
    const std::string rest = text.substr(kept > 0 ? kept + 2 : 0);
    text.resize(kept);
    const int indent = name + figures_width(figures.size()) + column_gap;
    return padded_left(rest, indent + std::min(width_of(rest), note));
  }
};

// Rows of one name, such as a phase under two parents, keep one name.
std::map<std::string, std::string> fit_names(const std::vector<Row>& rows, int width) {
  std::map<std::string, std::string> fitted;
  std::vector<std::string> names;
  for (const Row& row : rows) {
    if (fitted.try_emplace(row.name).second) names.push_back(row.name);
  }
  const std::vector<std::string> cut = fitted_names(names, width);
  for (std::size_t index = 0; index < names.size(); ++index) fitted[names[index]] = cut[index];
  return fitted;
}

}  // namespace

std::vector<std::size_t> first_rows(std::size_t size) {
  std::vector<std::size_t> rows(std::min(size, max_ranked_rows));
  std::iota(rows.begin(), rows.end(), 0);
  return rows;
}

std::vector<std::size_t> heaviest_rows(const std::vector<double>& weights) {
  std::vector<std::size_t> rows;
  for (std::size_t row = 0; row < weights.size(); ++row) {
    const auto place = std::partition_point(rows.begin(), rows.end(), [&](std::size_t other) {
      return weights[other] >= weights[row];
    });
    rows.insert(place, row);
    if (rows.size() > max_ranked_rows) rows.pop_back();
  }
  return rows;
}

Lines fitted_table(const Section& section, std::size_t count, const Screen& screen) {
  std::vector<std::size_t> shown = section.ranking;
  shown.resize(count);
  std::sort(shown.begin(), shown.end());
  std::vector<Row> rows{section.header};
  if (count < section.size && section.counts_rows) {
    rows[0].name +=
        fmt::format(" ({} of {})", count, count_text(static_cast<std::int64_t>(section.size)));
  }
  for (const std::size_t index : shown) rows.push_back(printable_row(section.row(index)));

  const int width = std::max(screen.columns, default_columns);
  Columns columns;
  for (const Row& row : rows) columns.measure(row);
  columns.fit(section, width);
  const std::map<std::string, std::string> names = fit_names(rows, columns.name);
  Lines lines;
  for (const Row& row : rows)
    lines.push_back(clipped(columns.line(names.at(row.name), row), width));
  lines[0] = styled(lines[0], Style::bold, screen);
  return lines;
}

void write_table(const Section& section, const Screen& screen, Output& out) {
  if (section.size == 0) return;
  Columns columns;
  columns.measure(section.header);
  for (std::size_t index = 0; index < section.size; ++index) {
    columns.measure(printable_row(section.row(index)));
  }
  columns.name = std::min(columns.name, max_full_name_width);
  columns.line_up();
  if (screen.is_terminal) columns.narrow(section.header, screen.columns);
  out.line();
  out.line(styled(columns.line(section.header.name, section.header), Style::bold, screen));
  for (std::size_t index = 0; index < section.size; ++index) {
    Row row = printable_row(section.row(index));
    const std::string overflow = columns.take_overflow(row.note);
    const bool fits = width_of(row.name) <= columns.name;
    if (!fits) out.line(row.name);
    if (fits || !row.figures.empty() || !row.note.empty())
      out.line(columns.line(fits ? row.name : "", row));
    if (!overflow.empty()) out.line(overflow);
  }
}

}  // namespace kernscope::report
