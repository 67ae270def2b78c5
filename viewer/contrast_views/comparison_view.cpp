#include <QSplitter>

#include "base/text.hpp"
#include "base/theme.hpp"
#include "contrast/wording.hpp"
#include "contrast_views/notes.hpp"
#include "contrast_views/views.hpp"
#include "panels/guide.hpp"
#include "panels/table_view.hpp"
#include "panels/widgets.hpp"

namespace kernscope::viewer {
namespace {

using compare::Change;
using compare::Comparison;

/// A change, or the heading of a group of them.
struct Line {
  const contrast::ChangeTable* group;
  const Change* change = nullptr;
  double full_bar = 0;
};

struct Lines {
  std::shared_ptr<const Comparison> comparison;
  std::vector<Line> all;
};

std::vector<Line> lines_of(const Comparison& comparison) {
  std::vector<Line> lines;
  for (const contrast::ChangeTable& group : contrast::change_tables) {
    const compare::Changes& changes = comparison.*group.changes;
    double longest = 0;
    for (const Change& change : changes) {
      longest = std::max({longest, change.difference.before, change.difference.after});
    }
    if (!changes.empty()) lines.push_back({&group});
    for (const Change& change : changes) lines.push_back({&group, &change, longest});
  }
  return lines;
}

std::string cell_of(const Line& line, std::size_t column) {
  if (line.change == nullptr) {
    const QString title = plain(line.group->title);
    return column == 0 ? (title.left(1) + title.mid(1).toLower()).toStdString() : "";
  }
  const contrast::Cells cells = contrast::cells_of(*line.change, line.group->unit);
  return column < cells.size() && (column == 0 || cells[column] != "-") ? cells[column] : "";
}

QColor before_colour() {
  return mixed(theme().faint_text, theme().surface, 0.5);
}

std::vector<Column> columns_of(const std::shared_ptr<const Lines>& lines) {
  const auto cell = [lines](std::size_t column) {
    return [=](std::size_t row) { return cell_of(lines->all[row], column); };
  };
  const auto change = [lines](std::size_t row) -> const Change& {
    static const Change none;
    return lines->all[row].change != nullptr ? *lines->all[row].change : none;
  };
  const auto before = [=](std::size_t row) { return change(row).difference.before; };
  const auto after = [=](std::size_t row) { return change(row).difference.after; };
  const auto amount = [=](std::size_t row) { return change(row).difference.amount(); };
  const auto ink = [=](std::size_t row) { return colour_of(change(row).verdict); };
  const auto bars = [=](std::size_t row) {
    const double full = lines->all[row].full_bar;
    return std::vector<Column::Bar>{{share_of(before(row), full), before_colour()},
                                    {share_of(after(row), full), ink(row)}};
  };
  return {{.kind = Column::Kind::name, .title = "Name", .text = cell(0)},
          {.title = "Before", .text = cell(1), .amount = before, .swatch = before_colour},
          {.title = "After", .text = cell(2), .amount = after},
          {.kind = Column::Kind::bars, .amount = amount, .bars = bars, .minor = 1},
          {.title = "Change",
           .explanation = "An amount that noise may explain is left out.",
           .text = cell(3),
           .amount = amount,
           .colour = ink},
          {.title = "Verdict", .text = cell(4), .colour = ink},
          {.title = "Times",
           .explanation = "How often it ran, before and after.",
           .text = cell(5),
           .amount = [=](std::size_t row) { return change(row).calls_after; },
           .minor = 2}};
}

void reveal(const Line& line, Session& session, Guide& guide) {
  const auto changes = line.group->changes;
  if (changes == &Comparison::phases) guide.to_phase(line.change->name);
  if (changes == &Comparison::kernels || changes == &Comparison::copies) {
    session.reveal_named(line.change->name);
  }
}

Table table_of(const std::shared_ptr<const Lines>& lines) {
  Table table{lines->all.size(), columns_of(lines)};
  for (const Line& line : lines->all) table.depths.push_back(line.change != nullptr ? 1 : 0);
  table.has_headings = true;
  table.full_name = [lines](std::size_t row) {
    const Line& line = lines->all[row];
    return line.change != nullptr ? line.change->name : cell_of(line, 0);
  };
  table.why_empty = "Neither recording holds anything to compare.";
  return table;
}

std::vector<Note> notes_on(const Comparison& comparison) {
  std::vector<Note> notes{{Note::Tone::headline, contrast::verdict_sentence(comparison)}};
  if (comparison.simulated) {
    notes.push_back({Note::Tone::warning, std::string(contrast::simulated_notice)});
  }
  for (const model::Notice& warning : comparison.warnings) {
    notes.push_back({Note::Tone::warning, warning.text});
  }
  for (std::string& remark : contrast::remarks_on(comparison)) {
    notes.push_back({Note::Tone::aside, std::move(remark)});
  }
  return notes;
}

}  // namespace

QWidget* comparison_view(std::shared_ptr<const Comparison> comparison, Session& before,
                         Session& after) {
  auto* pane = new Pane;
  auto* caption = new Caption;
  auto* view = new TableView;
  caption->setText("Click a phase, a kernel or a copy to see it in both recordings");
  pane->add_body(view);
  pane->add_control(caption, 1);
  pane->add_filter(*view);
  QWidget* notes = scrolling(notes_widget(notes_on(*comparison)));

  std::vector<Line> all = lines_of(*comparison);
  const auto lines = std::make_shared<const Lines>(Lines{std::move(comparison), std::move(all)});
  Table table = table_of(lines);
  table.reveal = [lines, &before, &after, first = new Guide(before, pane),
                  second = new Guide(after, pane)](std::size_t row) {
    const Line& line = lines->all[row];
    if (!line.change->is_new()) reveal(line, before, *first);
    if (!line.change->is_gone()) reveal(line, after, *second);
  };
  view->set_table(finished(std::move(table), lines->comparison->simulated));
  return split(Qt::Horizontal, notes, pane, 0.32);
}

}  // namespace kernscope::viewer
