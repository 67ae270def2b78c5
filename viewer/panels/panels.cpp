#include "panels/panels.hpp"

#include <QSplitter>

#include "base/text.hpp"
#include "panels/histogram_chart.hpp"
#include "panels/iteration_panel.hpp"
#include "panels/table_view.hpp"
#include "panels/tables.hpp"
#include "panels/widgets.hpp"

namespace kernscope::viewer {
namespace {

using MakeTable = Table (*)(const Scope&, const Progress&);

class TablePanel final : public Pane {
 public:
  TablePanel(Session& session, MakeTable make)
      : session_(session), make_(make), guide_(session, nullptr) {
    add_body(view_);
    add_control(caption_, 1);
    add_filter(*view_);
    view_->set_table(empty_table("Computing…"));
    caption_->watch(job_);
    connect(&job_, &Job::failed, this, [this](const QString& why) { present(empty_table(why)); });
    follow(session, *this, [this] { refresh(); });
  }

  TableView& view() const { return *view_; }

 private:
  void refresh() {
    job_.cancel();
    if (session_.summary() == nullptr) return present(empty_table(session_.why_unexplained()));
    const Scope scope{session_.timeline(), session_.range(), &guide_};
    job_.start([make = make_, scope, simulated = is_simulated(session_)](
                   const Progress& progress) { return finished(make(scope, progress), simulated); },
               [this](const std::shared_ptr<const Table>& table) { present(table); });
  }

  void present(const std::shared_ptr<const Table>& table) {
    caption_->setText(table->size > 0 ? table->caption : QString());
    view_->set_table(table);
  }

  Session& session_;
  MakeTable make_;
  Guide guide_;
  Job job_;
  Caption* caption_ = new Caption;
  TableView* view_ = new TableView;
};

QWidget* with_histogram(Session& session, MakeTable make) {
  auto* panel = new TablePanel(session, make);
  auto* chart = new HistogramChart(session);
  panel->view().on_current = [chart, &session](const auto& table, std::optional<std::size_t> row) {
    if (!row) return chart->show_durations({}, {}, {});
    const Column& name = table->columns.front();
    const char* title = is_simulated(session) ? "Simulated durations of " : "Durations of ";
    chart->show_durations(title + plain(name.text(*row)), table->subjects(*row), name.colour(*row));
  };
  return split(Qt::Horizontal, panel, chart, 0.7);
}

}  // namespace

std::vector<Panel> breakdown_panels(Session& session) {
  return {{"Phases", new TablePanel(session, phase_table)},
          {"Iterations", iteration_panel(session)},
          {"Stages", with_histogram(session, stage_table)},
          {"Kernels", with_histogram(session, kernel_table)},
          {"Calls", with_histogram(session, call_table)}};
}

}  // namespace kernscope::viewer
