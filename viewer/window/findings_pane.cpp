#include "window/findings_pane.hpp"

#include <QAbstractButton>
#include <QAction>
#include <QApplication>
#include <QClipboard>
#include <QHBoxLayout>
#include <QLabel>
#include <QPainter>
#include <QRegularExpression>
#include <QScrollBar>
#include <QTimer>

#include "base/text.hpp"
#include "base/theme.hpp"
#include "report/advice.hpp"
#include "report/heading.hpp"
#include "window/idle_chart.hpp"

namespace kernscope::viewer {
namespace {

constexpr std::size_t max_cards = 50;
constexpr qsizetype max_letters = 2000;

enum class Weight { normal, bold };

// A number stays with its unit, and a name that is too long for a line may break.
QString well_wrapped(QString text) {
  static const QRegularExpression unit(R"((?<=\d) (?=([num]?s|[kMGT]?B)\b))");
  static const QRegularExpression long_word(R"((\S{24,36}[_.:,/(<]|\S{36})(?=\S{4}))");
  return text.replace(long_word, "\\1\u200b").replace(unit, QChar(QChar::Nbsp));
}

QLabel* text_label(const QString& text, const QColor& colour, Weight weight = Weight::normal,
                   double scale = 1) {
  QLabel* label = plain_label(well_wrapped(text.left(max_letters)));
  QFont font = label->font();
  font.setBold(weight == Weight::bold);
  font.setPointSizeF(font.pointSizeF() * scale);
  label->setFont(font);
  QPalette palette = label->palette();
  palette.setColor(QPalette::Text, colour);
  label->setForegroundRole(QPalette::Text);
  label->setPalette(palette);
  // A long name must not widen the pane.
  label->setMinimumWidth(1);
  return label;
}

QLabel* caption(const QString& text) {
  QLabel* label = text_label(text, theme().faint_text, Weight::bold, 0.9);
  label->setContentsMargins(0, 8, 0, 0);
  return label;
}

class Card : public QAbstractButton {
 public:
  Card(int number, const report::Advice::Card& entry) {
    setObjectName(QString("finding %1").arg(number));
    const QString title = QString("%1. ").arg(number) + plain(entry.title);
    setAccessibleName(title);
    setCursor(Qt::PointingHandCursor);
    setAttribute(Qt::WA_Hover);
    setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Preferred);
    setCheckable(true);
    setAutoExclusive(true);

    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(11, 8, 9, 9);
    column->setSpacing(4);
    column->addWidget(text_label(title, theme().text, Weight::bold));
    const QString gain = plain(entry.gain), evidence = plain(entry.evidence),
                  advice = plain(entry.advice);
    if (!gain.isEmpty()) column->addWidget(text_label(gain, theme().accent));
    column->addWidget(text_label(evidence, theme().faint_text));
    column->addWidget(text_label(advice, theme().text));
    const QString command = plain(entry.command);
    if (!command.isEmpty()) column->addWidget(text_label(command, theme().accent));
    for (QLabel* label : findChildren<QLabel*>()) {
      label->setAttribute(Qt::WA_TransparentForMouseEvents);
    }
    setContextMenuPolicy(Qt::ActionsContextMenu);
    auto* copy = new QAction("Copy the text", this);
    connect(copy, &QAction::triggered, [text = QStringList{title, gain, evidence, advice}] {
      QApplication::clipboard()->setText(text.join('\n'));
    });
    addAction(copy);
    if (!command.isEmpty()) {
      auto* copy_command = new QAction("Copy the command", this);
      connect(copy_command, &QAction::triggered,
              [command] { QApplication::clipboard()->setText(command); });
      addAction(copy_command);
    }
    setToolTip("Click to see it on the timeline");
  }

 protected:
  void paintEvent(QPaintEvent* /*event*/) override {
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    const bool stands_out = isChecked() || underMouse() || hasFocus();
    painter.setPen(stands_out ? theme().accent : theme().line);
    painter.setBrush(isChecked() ? mixed(theme().surface, theme().accent, 0.08) : theme().band);
    painter.drawRoundedRect(QRectF(rect()).adjusted(0.5, 0.5, -0.5, -0.5), 5, 5);
  }
};

void add_verdict(QVBoxLayout& column, const report::Report& report) {
  column.addWidget(
      text_label(plain(report::headline(report.summary)), theme().text, Weight::bold, 1.3));
  for (const std::string& warning : report::warning_sentences(report.summary)) {
    column.addWidget(text_label(plain(warning), theme().warning));
  }
  column.addWidget(text_label(plain(report::verdict_sentences(report)), theme().text));
}

void add_advice(QVBoxLayout& column, const report::Report& report, Session& session) {
  const std::vector<report::Advice::Card> entries = report::Advice(report).cards();
  if (entries.empty() && report.summary.devices.empty()) return;
  column.addWidget(caption("WHAT TO CHANGE"));
  if (entries.empty()) {
    column.addWidget(text_label(plain(report::no_advice(report.summary)), theme().text));
  }
  for (std::size_t index = 0; index < std::min(entries.size(), max_cards); ++index) {
    auto* card = new Card(static_cast<int>(index) + 1, entries[index]);
    column.addWidget(card);
    QObject::connect(card, &Card::clicked, &session, [&session, finding = entries[index].finding] {
      session.reveal_finding(*finding);
    });
  }
}

}  // namespace

FindingsPane::FindingsPane(Session& session, QWidget* parent)
    : QScrollArea(parent), session_(session) {
  setObjectName("findings");
  setWidgetResizable(true);
  setMinimumWidth(fontMetrics().averageCharWidth() * 44);
  setFrameShape(QFrame::NoFrame);
  setBackgroundRole(QPalette::Base);
  setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  connect(&session, &Session::timeline_changed, this, &FindingsPane::rebuild);
  rebuild();
}

QSize FindingsPane::sizeHint() const {
  return {fontMetrics().averageCharWidth() * 62, 600};
}

void FindingsPane::changeEvent(QEvent* event) {
  // Not at once, as Qt is going through the widgets that this replaces.
  if (event->type() == QEvent::PaletteChange) QTimer::singleShot(0, this, &FindingsPane::rebuild);
  QScrollArea::changeEvent(event);
}

void FindingsPane::rebuild() {
  auto* contents = new QWidget;
  contents->setBackgroundRole(QPalette::Base);
  auto* column = new QVBoxLayout(contents);
  column->setContentsMargins(14, 12, 14, 12);
  column->setSpacing(7);
  if (const analysis::Summary* summary = session_.summary()) {
    const report::Options options;
    const report::Report report{session_.timeline()->recording(), *summary, options};
    add_verdict(*column, report);
    if (!summary->devices.empty()) column->addWidget(new IdleChart(*summary));
    add_advice(*column, report, session_);
    for (const std::string& line : report::caveats(report)) {
      column->addWidget(text_label(plain(line), theme().faint_text));
    }
  } else {
    column->addWidget(text_label(session_.why_unexplained(), theme().faint_text));
  }
  column->addStretch();

  const int scroll = verticalScrollBar()->value();
  // A menu of the old contents may be open, and return into them.
  if (QWidget* old = takeWidget()) {
    for (auto* card : old->findChildren<QAbstractButton*>()) card->disconnect(&session_);
    old->deleteLater();
  }
  setWidget(contents);
  verticalScrollBar()->setValue(scroll);
}

bool FindingsPane::show_evidence(int number) {
  auto* card = findChild<QAbstractButton*>(QString("finding %1").arg(number));
  if (card == nullptr) return false;
  ensureWidgetVisible(card);
  card->click();
  return true;
}

}  // namespace kernscope::viewer
