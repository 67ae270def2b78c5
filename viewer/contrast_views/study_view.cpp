#include <QBoxLayout>
#include <QSplitter>

#include "base/text.hpp"
#include "contrast/wording.hpp"
#include "contrast_views/notes.hpp"
#include "contrast_views/study_charts.hpp"
#include "contrast_views/views.hpp"
#include "panels/table_view.hpp"
#include "panels/widgets.hpp"
#include "report/sections.hpp"

namespace kernscope::viewer {
namespace {

using sweep::Outcome;
using Shared = std::shared_ptr<const Outcome>;

Column variant_column(const Shared& outcome, const sweep::Column& column) {
  const auto cell = [outcome, &column](std::size_t row) { return column.cells[row]; };
  if (column.is_baseline) {
    return time_column(title_of(*outcome, column), "The median time.", [=](std::size_t row) {
      const std::optional<double> median = cell(row).median_ns;
      return median ? std::optional<model::Ns>(std::llround(*median)) : std::nullopt;
    });
  }
  const auto text = [=](std::size_t row) {
    const sweep::Cell one = cell(row);
    if (!one.speedup) return std::string();
    return plain(contrast::speedup_text(one.speedup, one.verdict)).trimmed().toStdString();
  };
  return {.title = title_of(*outcome, column),
          .explanation = "The speed-up.",
          .text = text,
          .amount = [=](std::size_t row) { return cell(row).speedup.value_or(0); },
          .colour = [=](std::size_t row) { return colour_of(cell(row).verdict); }};
}

Column property_column(const Shared& outcome, const std::string& property) {
  const auto amount = [=](std::size_t row) {
    const sweep::Properties& known = outcome->inputs[row].properties;
    return known.contains(property) ? known.at(property) : -HUGE_VAL;
  };
  const auto text = [=](std::size_t row) {
    return amount(row) > -HUGE_VAL ? report::noted_text(amount(row)) : "";
  };
  return {.title = property, .text = text, .amount = amount};
}

QWidget* table_pane(const Shared& outcome) {
  const auto name = [outcome](std::size_t row) { return outcome->inputs[row].name; };
  Table table{outcome->inputs.size(),
              {{.kind = Column::Kind::name, .title = "Input", .text = name}}};
  for (const sweep::Column& column : outcome->columns) {
    table.columns.push_back(variant_column(outcome, column));
  }
  for (const std::string& property : outcome->properties) {
    table.columns.push_back(property_column(outcome, property));
  }
  table.full_name = name;
  table.why_empty = "This study has no inputs.";
  auto* pane = new Pane;
  auto* caption = new Caption;
  auto* view = new TableView;
  caption->setText(plain(contrast::marks_sentence(*outcome)));
  view->set_table(finished(std::move(table), outcome->simulated));
  pane->add_body(view);
  pane->add_control(caption, 1);
  pane->add_filter(*view);
  return pane;
}

std::size_t most_telling_property(const Outcome& outcome) {
  std::size_t best = 0;
  double strongest = 0;
  for (const sweep::Column& column : outcome.columns) {
    for (std::size_t property = 0; property < column.correlations.size(); ++property) {
      const sweep::Correlation& found = column.correlations[property];
      const double strength = std::abs(found.r.value_or(0)) + (found.significant ? 1 : 0);
      if (strength > strongest) strongest = strength, best = property;
    }
  }
  return best;
}

QWidget* scatter_pane(const Shared& outcome) {
  auto* pane = new Pane;
  auto* chart = new ScatterChart(outcome);
  pane->add_body(chart);
  if (outcome->properties.empty()) return pane;
  auto* chooser = new Chooser;
  chooser->setAccessibleName("Property");
  for (const std::string& property : outcome->properties) chooser->addItem(plain(property));
  QObject::connect(chooser, &QComboBox::currentIndexChanged, chart, &ScatterChart::set_property);
  chooser->setCurrentIndex(static_cast<int>(most_telling_property(*outcome)));
  pane->add_control(new QLabel("Speed-up against"));
  pane->add_control(chooser);
  pane->add_control(new Caption, 1);
  return pane;
}

}  // namespace

QWidget* study_view(Shared outcome) {
  std::vector<Note> heading, problems;
  if (!outcome->columns.empty()) {
    heading.push_back({Note::Tone::headline, contrast::subject_sentence(*outcome)});
  }
  if (outcome->simulated) {
    heading.push_back({Note::Tone::warning, std::string(contrast::simulated_notice)});
  }
  for (std::string& problem : contrast::problems_of(*outcome)) {
    problems.push_back({Note::Tone::warning, std::move(problem)});
  }
  QWidget* below = table_pane(outcome);
  if (!problems.empty())
    below = split(Qt::Horizontal, below, scrolling(notes_widget(problems)), 0.6);
  QWidget* scatter = scatter_pane(outcome);
  QWidget* charts =
      split(Qt::Horizontal, scrolling(new SpeedupChart(std::move(outcome))), scatter, 0.5);

  auto* view = new QWidget;
  auto* rows = new QVBoxLayout(view);
  rows->setContentsMargins({});
  rows->setSpacing(2);
  rows->addWidget(notes_widget(heading));
  rows->addWidget(split(Qt::Vertical, charts, below, 0.68), 1);
  return view;
}

}  // namespace kernscope::viewer
