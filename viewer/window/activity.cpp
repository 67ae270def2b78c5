#include "window/activity.hpp"

#include <QHBoxLayout>
#include <QLabel>
#include <QProgressBar>
#include <QToolButton>

#include "base/text.hpp"

namespace kernscope::viewer {

Activity::Activity(QWidget* parent)
    : QWidget(parent), label_(plain_label()), bar_(new QProgressBar) {
  label_->setWordWrap(false);
  bar_->setFixedWidth(200);
  auto* button = new QToolButton;
  button->setText("Cancel");
  connect(button, &QToolButton::clicked, this, &Activity::cancel);
  auto* row = new QHBoxLayout(this);
  row->setContentsMargins({});
  for (QWidget* part : std::initializer_list<QWidget*>{label_, bar_, button}) row->addWidget(part);
  timer_.setInterval(100);
  connect(&timer_, &QTimer::timeout, this, &Activity::refresh);
  hide();
}

void Activity::track(Job& job, const QString& text, std::function<void()> cancelled) {
  std::erase_if(entries_, [&](const Entry& entry) { return entry.job == &job; });
  entries_.push_back({&job, text, std::move(cancelled)});
  timer_.start();
}

bool Activity::cancel() {
  refresh();
  if (entries_.empty()) return false;
  const Entry entry = entries_.back();
  entry.job->cancel();
  if (entry.cancelled) entry.cancelled();
  refresh();
  return true;
}

void Activity::refresh() {
  std::erase_if(entries_,
                [](const Entry& entry) { return !entry.job || !entry.job->is_running(); });
  setVisible(!entries_.empty());
  if (entries_.empty()) return timer_.stop();
  label_->setText(entries_.back().text);
  bar_->setValue(qRound(100 * entries_.back().job->share_done()));
}

}  // namespace kernscope::viewer
