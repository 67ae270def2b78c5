#include "panels/widgets.hpp"

#include <QBoxLayout>
#include <QEvent>
#include <QLineEdit>
#include <QPainter>
#include <QSplitter>
#include <QStylePainter>

#include "base/session.hpp"
#include "base/text.hpp"
#include "base/theme.hpp"
#include "panels/drawing.hpp"
#include "panels/table_view.hpp"

namespace kernscope::viewer {
namespace {

class Follower final : public QObject {
 public:
  Follower(Session& session, QWidget& widget, std::function<void()> refresh)
      : QObject(&widget), widget_(widget), refresh_(std::move(refresh)) {
    connect(&session, &Session::timeline_changed, this, &Follower::outdate);
    connect(&session, &Session::range_changed, this, &Follower::outdate);
    widget.installEventFilter(this);
  }

  bool eventFilter(QObject* /*watched*/, QEvent* event) override {
    if (event->type() == QEvent::Show && std::exchange(is_outdated_, false)) refresh_();
    return false;
  }

 private:
  void outdate() {
    is_outdated_ = !widget_.isVisible();
    if (!is_outdated_) refresh_();
  }

  QWidget& widget_;
  std::function<void()> refresh_;
  bool is_outdated_ = true;
};

class Filter final : public QLineEdit {
 protected:
  // The style's own outline is lost on a dark background.
  void paintEvent(QPaintEvent* event) override {
    QLineEdit::paintEvent(event);
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(hasFocus() ? theme().accent : theme().line);
    painter.drawRoundedRect(QRectF(rect()).adjusted(0.5, 0.5, -0.5, -0.5), 2, 2);
  }
};

}  // namespace

void follow(Session& session, QWidget& widget, std::function<void()> refresh) {
  new Follower(session, widget, std::move(refresh));
}

Caption::Caption() {
  setTextFormat(Qt::PlainText);
  setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
}

void Caption::watch(const Job& job) {
  connect(&job, &Job::progressed, this,
          [this](double share) { setText(QString("Computing… %1%").arg(qRound(100 * share))); });
}

bool Caption::event(QEvent* event) {
  if (event->type() == QEvent::ToolTip) {
    const bool is_cut = fontMetrics().horizontalAdvance(text()) > width();
    setToolTip(is_cut ? tool_tip(text().replace(". ", ".\n")) : QString());
  }
  return QLabel::event(event);
}

void Caption::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  painter.setPen(theme().text);
  draw_elided(painter, rect(), text());
}

Chooser::Chooser() {
  setSizeAdjustPolicy(AdjustToContents);
  setMaximumWidth(17 * fontMetrics().height());
  setMinimumWidth(6 * fontMetrics().height());
}

void Chooser::showPopup() {
  view()->setMinimumWidth(view()->sizeHintForColumn(0) + 2 * fontMetrics().height());
  QComboBox::showPopup();
}

void Chooser::paintEvent(QPaintEvent* /*event*/) {
  QStylePainter painter(this);
  QStyleOptionComboBox option;
  initStyleOption(&option);
  const QRect field =
      style()->subControlRect(QStyle::CC_ComboBox, &option, QStyle::SC_ComboBoxEditField, this);
  option.currentText = fontMetrics().elidedText(currentText(), Qt::ElideRight, field.width() - 2);
  painter.drawComplexControl(QStyle::CC_ComboBox, option);
  painter.drawControl(QStyle::CE_ComboBoxLabel, option);
}

Pane::Pane() : controls_(new QHBoxLayout) {
  setBackgroundRole(QPalette::Base);
  setAutoFillBackground(true);
  controls_->setContentsMargins(7, 4, 7, 2);
  controls_->setSpacing(8);
  auto* rows = new QVBoxLayout(this);
  rows->setContentsMargins({});
  rows->setSpacing(0);
  rows->addLayout(controls_);
}

void Pane::add_control(QWidget* control, int stretch) {
  controls_->addWidget(control, stretch);
}

void Pane::add_body(QWidget* body) {
  static_cast<QBoxLayout*>(layout())->addWidget(body, 1);
}

QLineEdit* Pane::add_filter(TableView& table) {
  auto* filter = new Filter;
  filter->setPlaceholderText("Filter");
  filter->setAccessibleName("Filter");
  filter->setClearButtonEnabled(true);
  filter->setFixedWidth(10 * fontMetrics().height());
  connect(filter, &QLineEdit::textChanged, &table, &TableView::set_filter);
  connect(filter, &QLineEdit::returnPressed, &table, [&table] { table.setFocus(); });
  add_control(filter);
  return filter;
}

QSplitter* split(Qt::Orientation orientation, QWidget* first, QWidget* second, double share) {
  auto* splitter = new QSplitter(orientation);
  splitter->setHandleWidth(2);
  splitter->setAutoFillBackground(true);
  splitter->addWidget(first);
  splitter->addWidget(second);
  // Sizes that are too great for any screen are scaled down in proportion.
  splitter->setSizes({qRound(20000 * share), qRound(20000 * (1 - share))});
  return splitter;
}

bool is_simulated(const Session& session) {
  return session.summary() != nullptr && session.summary()->simulated;
}

std::shared_ptr<const Table> finished(Table table, bool is_simulated) {
  if (is_simulated) table.columns.front().title += " (simulated)";
  return std::make_shared<Table>(std::move(table));
}

std::shared_ptr<const Table> empty_table(const QString& why) {
  return std::make_shared<Table>(Table{.why_empty = why});
}

}  // namespace kernscope::viewer
