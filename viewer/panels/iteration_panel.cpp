#include "panels/iteration_panel.hpp"

#include <QLineEdit>
#include <QToolButton>

#include "base/text.hpp"
#include "base/theme.hpp"
#include "panels/guide.hpp"
#include "panels/iteration_chart.hpp"
#include "panels/table_view.hpp"
#include "panels/tables.hpp"
#include "panels/widgets.hpp"
#include "report/highlights.hpp"
#include "report/sections.hpp"
#include "report/series.hpp"
#include "report/wording.hpp"
#include "support/units.hpp"

namespace kernscope::viewer {
namespace {

using analysis::IterationSeries;
using analysis::Summary;
using timeline::IterationBar;
using Bars = IterationChart::Bars;

constexpr std::int64_t most_table_rows = 100'000;
constexpr std::size_t most_choices = 500;
constexpr qsizetype max_choice_letters = 90;

struct Choice {
  const IterationSeries* series;
  QString title;
  QString key;  // The same in a later timeline of a growing recording.
};

Choice choice_of(const Summary& summary, const report::Series& series) {
  const QString name = plain(report::series_name(summary, series));
  if (!series.loop) {
    const QString title = name + plain(" x " + count_text(series.iterations.kept()));
    return {&series.iterations, title.right(max_choice_letters), '/' + name};
  }
  const analysis::Loop& loop = summary.loops[*series.loop];
  QString title = name + ", " + duration(loop.total);
  if (!loop.kernels.empty()) {
    const auto kernel =
        std::ranges::find(summary.kernels, loop.kernels[0], &analysis::KernelTimes::name);
    if (kernel != summary.kernels.end()) title += ": " + plain(kernel->short_name);
    if (loop.kernels.size() > 1) title += ", …";
  }
  return {&series.iterations, title.left(max_choice_letters), QString::number(loop.start)};
}

// The one that the report speaks of comes first, and then the longest.
std::vector<Choice> choices_of(const Summary& summary) {
  const IterationSeries* main = nullptr;
  if (const auto* part = report::main_loop(summary)) main = summary.loops[part->loop].series.get();
  if (const auto* phase = report::frontier_phase(summary)) main = phase->series.get();
  const std::vector<report::Series> all = report::all_series(summary);
  std::vector<std::pair<model::Ns, std::size_t>> ranked;
  for (const report::Series& series : all) {
    const model::Ns time = series.iterations.sums().time_by_bound.total();
    ranked.emplace_back(&series.iterations == main ? INT64_MIN : -time, ranked.size());
  }
  std::ranges::sort(ranked);
  ranked.resize(std::min(ranked.size(), most_choices));
  std::vector<Choice> choices;
  choices.reserve(ranked.size());
  for (const auto& [rank, index] : ranked) choices.push_back(choice_of(summary, all[index]));
  return choices;
}

Table table_of(Bars all, Guide& guide) {
  const auto bars = std::make_shared<const Bars>(std::move(all));
  const auto mean = [bars](model::Ns IterationBar::*sum) {
    return [=](std::size_t row) { return (*bars)[row].*sum / (*bars)[row].count; };
  };
  const auto numbers = [bars](std::size_t row) { return numbers_of((*bars)[row]); };
  const auto bound = [bars](std::size_t row) {
    const auto& counts = (*bars)[row].count_by_bound;
    return std::string(analysis::bound_names[std::ranges::max_element(counts) - counts.begin()]);
  };
  const Column time = time_column("Time", "", mean(&IterationBar::time));
  double longest = 0;
  for (std::size_t row = 0; row < bars->size(); ++row)
    longest = std::max(longest, time.amount(row));
  const auto time_bar = [=](std::size_t row) {
    return std::vector<Column::Bar>{{share_of(time.amount(row), longest), theme().accent}};
  };
  Table table{bars->size(),
              {{.kind = Column::Kind::name,
                .title = "Iteration",
                .text = numbers,
                .amount = [](std::size_t row) { return static_cast<double>(row); }},
               time,
               {.kind = Column::Kind::bars, .amount = time.amount, .bars = time_bar, .minor = 1},
               time_column("Kernels", "", mean(&IterationBar::kernel_time)),
               time_column("Copies", "With memsets.", mean(&IterationBar::copy_time)),
               time_column("Idle", "", mean(&IterationBar::idle)),
               count_column(
                   "Blocks", [bars](std::size_t row) { return (*bars)[row].blocks; }, 2)}};
  if (std::ranges::any_of(*bars, [](const auto& bar) { return bar.frontier.has_value(); })) {
    const auto size = [bars](std::size_t row) { return (*bars)[row].frontier.value_or(0); };
    const auto text = [=](std::size_t row) {
      return (*bars)[row].frontier ? report::noted_text(size(row)) : "";
    };
    table.columns.push_back({.title = "Frontier", .text = text, .amount = size});
  }
  table.columns.push_back({.kind = Column::Kind::note, .title = "Bound by", .text = bound});
  table.full_name = numbers;
  table.reveal = [bars, &guide](std::size_t row) { guide.to_window((*bars)[row].longest); };
  return table;
}

class IterationPanel final : public Pane {
 public:
  explicit IterationPanel(Session& session) : session_(session), guide_(session, nullptr) {
    chooser_->setAccessibleName("Loop or phase");
    as_table_->setText("Table");
    as_table_->setCheckable(true);
    add_body(chart_);
    add_body(table_);
    add_control(chooser_);
    add_control(caption_, 1);
    filter_ = add_filter(*table_);
    add_control(as_table_);
    show_body();

    caption_->watch(job_);
    chart_->on_pick = [this](model::Window window) { guide_.to_window(window); };
    chart_->on_resize = [this] {
      if (isVisible() && !as_table_->isChecked() && most_bars_ != chart_->most_bars()) refresh();
    };
    connect(&job_, &Job::failed, this, &IterationPanel::clear);
    connect(as_table_, &QToolButton::toggled, this, [this] { show_body(), refresh(); });
    connect(chooser_, &QComboBox::activated, this, [this](int index) {
      chosen_key_ = choices_[index].key;
      refresh();
    });
    follow(session, *this, [this] { refresh(); });
  }

 private:
  void show_body() {
    chart_->setVisible(!as_table_->isChecked());
    table_->setVisible(as_table_->isChecked());
    filter_->setVisible(as_table_->isChecked());
  }

  void clear(const QString& why) {
    job_.cancel();
    caption_->clear();
    chart_->set_bars({}, why);
    table_->set_table(empty_table(why));
  }

  void list_choices() {
    listed_ = session_.timeline();
    choices_ = session_.summary() ? choices_of(*session_.summary()) : std::vector<Choice>();
    chooser_->clear();
    for (const Choice& choice : choices_) {
      chooser_->addItem(choice.title);
      if (choice.key == chosen_key_) chooser_->setCurrentIndex(chooser_->count() - 1);
    }
    chooser_->setVisible(!choices_.empty());
    as_table_->setVisible(!choices_.empty());
  }

  void refresh() {
    if (!session_.timeline() || listed_.lock() != session_.timeline()) list_choices();
    if (session_.summary() == nullptr) return clear(session_.why_unexplained());
    if (choices_.empty()) {
      return clear(
          "Nothing repeats in this recording: it has no loop of GPU work, and no phase "
          "that launches work in several calls.");
    }
    const IterationSeries* series = choices_[chooser_->currentIndex()].series;
    const bool is_table = as_table_->isChecked();
    most_bars_ = is_table ? most_table_rows : chart_->most_bars();
    if (chart_->bars().empty()) chart_->set_bars({}, "Computing…");
    const auto work = [timeline = session_.timeline(), series, window = window_of(session_),
                       most = most_bars_, is_table](const Progress& progress) {
      const auto gaps_in = [&](model::Window part) {
        return is_table ? analysis::Gaps{} : timeline->gaps_in(part);
      };
      return timeline::iteration_bars(
          *series, window, most, {gaps_in, timeline->summary()->devices.size() == 1}, progress);
    };
    const QString sentences = plain(report::series_sentences(*series));
    job_.start(work, [this, sentences, range = session_.range()](Bars bars) {
      show_bars(std::move(bars), sentences, range);
    });
  }

  void show_bars(Bars bars, QString caption, const std::optional<model::Window>& range) {
    if (bars.empty()) return clear("None of its iterations starts in the selected range.");
    std::int64_t count = 0;
    for (const IterationBar& bar : bars) count += bar.count;
    if (range) caption = plain(count_of(count, "iteration")) + ' ' + where_text(range) + '.';
    if (bars[0].count > 1 && as_table_->isChecked()) {
      caption.prepend(plain("A row is the mean of " + count_text(bars[0].count) + ". "));
    }
    const analysis::Summary* summary = session_.summary();
    if (summary != nullptr && summary->devices.size() > 1)
      caption.prepend("Work is summed over the GPUs. ");
    caption_->setText(caption);
    chart_->is_simulated = is_simulated(session_);
    if (!as_table_->isChecked()) return chart_->set_bars(std::move(bars), {});
    table_->set_table(finished(table_of(std::move(bars), guide_), is_simulated(session_)));
  }

  Session& session_;
  Guide guide_;
  Job job_;
  Chooser* chooser_ = new Chooser;
  Caption* caption_ = new Caption;
  QToolButton* as_table_ = new QToolButton;
  QLineEdit* filter_ = nullptr;
  IterationChart* chart_ = new IterationChart;
  TableView* table_ = new TableView;

  std::weak_ptr<const timeline::Timeline> listed_;
  std::vector<Choice> choices_;  // They point into it.
  QString chosen_key_;
  std::int64_t most_bars_ = 0;
};

}  // namespace

QWidget* iteration_panel(Session& session) {
  return new IterationPanel(session);
}

}  // namespace kernscope::viewer
