#include "window/page.hpp"

#include <QHBoxLayout>
#include <QLabel>
#include <QPushButton>
#include <QSplitter>
#include <QTabWidget>

#include "base/text.hpp"
#include "compare/comparison.hpp"
#include "contrast_views/views.hpp"
#include "host/host_panel.hpp"
#include "panels/panels.hpp"
#include "window/details_pane.hpp"
#include "window/findings_pane.hpp"

namespace kernscope::viewer {
namespace {

struct Share {
  QWidget* widget;
  int stretch;  // 0 keeps it at the size that it asks for.
};

QSplitter* split(Qt::Orientation orientation, std::initializer_list<Share> shares) {
  auto* splitter = new QSplitter(orientation);
  for (const Share& share : shares) {
    splitter->addWidget(share.widget);
    splitter->setStretchFactor(splitter->count() - 1, share.stretch);
  }
  return splitter;
}

QWidget* column_of(std::initializer_list<Share> shares, QWidget* into = new QWidget) {
  auto* column = new QVBoxLayout(into);
  column->setContentsMargins({});
  column->setSpacing(0);
  for (const Share& share : shares) column->addWidget(share.widget, share.stretch);
  return into;
}

QWidget* breakdown_tabs(Session& session) {
  auto* tabs = new QTabWidget;
  tabs->setObjectName("panels");
  tabs->setDocumentMode(true);
  for (const Panel& panel : breakdown_panels(session)) tabs->addTab(panel.widget, panel.title);
  tabs->addTab(new HostPanel(session), "Host code");
  // Without phases or timers, the first tab would only say so.
  auto* until_explained = new QObject(tabs);
  QObject::connect(&session, &Session::timeline_changed, until_explained, [=, &session] {
    const analysis::Summary* summary = session.summary();
    if (summary == nullptr) return;
    session.disconnect(until_explained);
    if (tabs->currentIndex() > 0 || !summary->phases.empty() || !summary->timers.empty()) return;
    const QString best = !summary->loops.empty()    ? "Iterations"
                         : summary->devices.empty() ? ""
                                                    : "Kernels";
    for (int index = 0; index < tabs->count(); ++index) {
      if (tabs->tabText(index) == best) tabs->setCurrentIndex(index);
    }
  });
  return tabs;
}

// Shows the comparison once both sides are explained.
class ComparisonHolder : public QWidget {
 public:
  ComparisonHolder(Session& before, Session& after, std::array<std::string, 2> names,
                   std::string phase)
      : sessions_{&before, &after}, names_(std::move(names)), phase_(std::move(phase)) {
    column_of({}, this);
    for (Session* session : sessions_) {
      connect(session, &Session::timeline_changed, this, &ComparisonHolder::compare);
    }
    connect(&job_, &Job::failed, this, &ComparisonHolder::say);
    compare();
  }

  QSize sizeHint() const override { return {1100, 380}; }

 private:
  void compare() {
    for (const Session* session : sessions_) {
      if (session->summary() == nullptr) return say(session->why_unexplained());
    }
    job_.start(
        [before = sessions_[0]->timeline(), after = sessions_[1]->timeline(), names = names_,
         phase = phase_](const Progress&) {
          const auto run = [](const std::string& name, const timeline::Timeline& timeline) {
            return std::array{
                compare::run_of(name, timeline.recording().catalog(), *timeline.summary())};
          };
          return std::make_shared<const compare::Comparison>(
              compare::compare_runs(run(names[0], *before), run(names[1], *after), {phase}));
        },
        [this](auto comparison) {
          hold(comparison_view(comparison, *sessions_[0], *sessions_[1]));
        });
  }

  void say(const QString& text) {
    QLabel* label = plain_label(text);
    label->setAlignment(Qt::AlignCenter);
    hold(label);
  }

  void hold(QWidget* widget) {
    if (held_ != nullptr) held_->hide(), held_->deleteLater();
    layout()->addWidget(held_ = widget);
  }

  std::array<Session*, 2> sessions_;
  std::array<std::string, 2> names_;
  std::string phase_;
  Job job_;
  QWidget* held_ = nullptr;
};

QWidget* side_of(const QString& title, TimelineView& view) {
  QLabel* label = plain_label(title);
  label->setWordWrap(false);
  label->setMinimumWidth(1);
  label->setContentsMargins(8, 4, 8, 4);
  QFont font = label->font();
  font.setBold(true);
  label->setFont(font);
  return column_of(
      {{label, 0}, {split(Qt::Vertical, {{&view, 1}, {new DetailsPane(view.session()), 0}}), 1}});
}

Ns length_of(model::Window window) {
  return window.end - window.start;
}

// From the first loop to the last, as a stall within them counts in a comparison.
model::Window work_of(const TimelineView* view) {
  using Kind = analysis::RunPart::Kind;
  model::Window work = view->session().timeline()->working_stretch();
  if (view->session().summary() == nullptr) return work;
  for (const analysis::RunPart& part : view->session().summary()->parts) {
    if (part.kind == Kind::loop)
      work = {std::min(work.start, part.start), std::max(work.end, part.end)};
  }
  return work;
}

// Each starts at its own GPU work, and has room for the other's.
void frame_alike(std::array<TimelineView*, 2> views) {
  const Ns length = std::max(length_of(work_of(views[0])), length_of(work_of(views[1])));
  Ns extent = 0;
  for (const TimelineView* view : views) {
    const model::Window run = view->canvas().viewport.run();
    extent = std::max({extent, length_of(run), work_of(view).start + length - run.start});
  }
  for (TimelineView* view : views)
    view->place({work_of(view).start, work_of(view).start + length}, extent);
}

// Both keep one scale, or a faster run would look no shorter. Each pans by itself.
void share_scale(TimelineView* first, TimelineView* second) {
  for (const std::array views : {std::array{first, second}, std::array{second, first}}) {
    QObject::connect(&views[0]->session(), &Session::timeline_changed, views[1],
                     [views] { frame_alike(views); });
    QObject::connect(views[0], &TimelineView::moved, views[1], [views] {
      const Viewport& own = views[0]->canvas().viewport;
      if (own.was_moved() && !views[1]->canvas().viewport.is_gliding())
        views[1]->set_length(length_of(own.shown()));
    });
  }
  frame_alike({first, second});
}

}  // namespace

Page::~Page() {
  qDeleteAll(findChildren<QWidget*>(QString(), Qt::FindDirectChildrenOnly));
}

Session& Page::add_source(Source source, Activity& activity) {
  Session& session = *sessions_.emplace_back(std::make_unique<Session>());
  feeds_.push_back(std::make_unique<Feed>(session, std::move(source), activity));
  views_.push_back(new TimelineView(session));
  return session;
}

Page* start_page(const StartChoices& choices) {
  auto* page = new Page;
  auto* column = new QVBoxLayout(page);
  column->setSpacing(14);
  const auto add_text = [&](const QString& text, double scale) {
    QLabel* label = plain_label(text);
    QFont font = label->font();
    font.setPointSizeF(font.pointSizeF() * scale);
    label->setFont(font);
    label->setAlignment(Qt::AlignCenter);
    column->addWidget(label);
  };
  column->addStretch(2);
  add_text("kernscope", 2.6);
  add_text("Which phase took the time, why the GPU was idle, and what to fix first.", 1.2);
  auto* buttons = new QHBoxLayout;
  column->addLayout(buttons);
  buttons->addStretch();
  for (const auto& [text, choice] :
       {std::pair("Open…", choices.open), std::pair("Record a program…", choices.record),
        std::pair("See an example", choices.example)}) {
    auto* button = new QPushButton(text);
    button->setObjectName(text);
    button->setMinimumSize(170, 40);
    QObject::connect(button, &QPushButton::clicked, choice);
    buttons->addWidget(button);
  }
  buttons->addStretch();
  add_text(
      "Or drop files here: a .kscope recording, or a trace of PyTorch, Nsight Systems or nvprof.\n"
      "Two recordings open side by side, and the folder of a sweep as its speed-ups.",
      1);
  column->addStretch(3);
  return page;
}

Page* recording_page(Source source, Activity& activity) {
  auto* page = new Page;
  Session& session = page->add_source(std::move(source), activity);
  auto* details = new DetailsPane(session);
  QSplitter* right =
      split(Qt::Vertical, {{page->views().back(), 1}, {details, 0}, {breakdown_tabs(session), 1}});
  right->setSizes({450, details->sizeHint().height(), 330});
  column_of({{split(Qt::Horizontal, {{new FindingsPane(session), 0}, {right, 1}}), 1}}, page);
  return page;
}

Page* comparison_page(Source before, Source after, const std::string& phase, Activity& activity) {
  auto* page = new Page;
  const std::array names{before.name, after.name};
  Session& first = page->add_source(std::move(before), activity);
  Session& second = page->add_source(std::move(after), activity);
  share_scale(page->views()[0], page->views()[1]);
  auto* sides = new QWidget;
  auto* row = new QHBoxLayout(sides);
  row->setContentsMargins({});
  row->addWidget(side_of("Before: " + plain(names[0]), *page->views()[0]), 1);
  row->addWidget(side_of("After: " + plain(names[1]), *page->views()[1]), 1);
  column_of(
      {{split(Qt::Vertical, {{sides, 1}, {new ComparisonHolder(first, second, names, phase), 1}}),
        1}},
      page);
  return page;
}

Page* study_page(std::shared_ptr<const sweep::Outcome> study) {
  auto* page = new Page;
  column_of({{study_view(std::move(study)), 1}}, page);
  return page;
}

}  // namespace kernscope::viewer
