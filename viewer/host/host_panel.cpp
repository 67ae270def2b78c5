#include "host/host_panel.hpp"

#include <QCheckBox>
#include <QScrollArea>
#include <QVBoxLayout>

#include "host/flame_chart.hpp"

namespace kernscope::viewer {

using analysis::HostTime;

HostPanel::HostPanel(Session& session, QWidget* parent)
    : QWidget(parent),
      session_(session),
      before_cuda_(new QCheckBox("Before the first CUDA call")),
      chart_(new FlameChart) {
  auto* scroller = new QScrollArea;
  scroller->setWidget(chart_);
  scroller->setWidgetResizable(true);
  scroller->setFrameShape(QFrame::NoFrame);
  auto* bar = new QHBoxLayout;
  bar->setContentsMargins(6, 4, 6, 4);
  bar->addWidget(before_cuda_);
  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins({});
  layout->setSpacing(0);
  layout->addLayout(bar);
  layout->addWidget(scroller);

  connect(before_cuda_, &QCheckBox::toggled, this, &HostPanel::refresh);
  connect(&session, &Session::timeline_changed, this, &HostPanel::refresh);
  connect(&session, &Session::range_changed, this, &HostPanel::refresh);
  connect(&session, &Session::selection_changed, this, [this] {
    if (shows_gap_ || selected_gap()) refresh();
  });
  connect(&job_, &Job::failed, chart_, &FlameChart::show_notice);
  refresh();
}

std::optional<timeline::Item> HostPanel::selected_gap() const {
  const std::optional<timeline::Item>& item = session_.selection();
  const bool is_gap =
      item && session_.timeline()->rows()[item->row].kind == timeline::RowKind::gaps;
  return is_gap ? item : std::nullopt;
}

void HostPanel::refresh() {
  job_.cancel();
  const analysis::Summary* summary = session_.summary();
  before_cuda_->setEnabled(summary != nullptr && summary->host_code);
  if (summary == nullptr) return chart_->show_notice(session_.why_unexplained());
  if (!summary->host_code) {
    return chart_->show_notice(
        "This recording holds no samples, Python frames or operators of that time.");
  }
  const bool is_early = before_cuda_->isChecked();
  const std::optional<timeline::Item> gap = is_early ? std::nullopt : selected_gap();
  shows_gap_ = gap.has_value();
  const QString title = is_early           ? "before the first CUDA call"
                        : gap              ? "host code in the selected gap"
                        : session_.range() ? "host code in the gaps of the selected range"
                                           : "host code in all gaps";
  job_.start(
      [timeline = session_.timeline(), window = session_.window(), gap, is_early,
       title](const Progress& /*progress*/) {
        const auto& code = timeline->summary()->host_code;
        const model::Window shown =
            gap ? timeline->details(*gap).whole.value_or(model::Window{gap->start, gap->end})
                : window;
        const HostTime when = is_early ? HostTime::before_cuda : HostTime::gaps;
        return FlameChart::Flame{
            code,
            flame_of(*code, stacks_in(*code, shown, when,
                                      gap ? std::optional(shown.start) : std::nullopt)),
            title};
      },
      [this](FlameChart::Flame flame) {
        if (!flame.nodes.empty()) return chart_->show_flame(std::move(flame));
        chart_->show_notice(
            "No stack was seen here. A gap of a few milliseconds may fall between two samples.");
      });
}

}  // namespace kernscope::viewer
