#include "contrast_views/notes.hpp"

#include <QBoxLayout>
#include <QEvent>
#include <QLabel>
#include <QScrollArea>

#include "base/text.hpp"
#include "base/theme.hpp"

namespace kernscope::viewer {
namespace {

constexpr std::size_t most_notes = 100;

class Notes final : public QWidget {
 public:
  explicit Notes(const std::vector<Note>& notes) {
    auto* rows = new QVBoxLayout(this);
    rows->setContentsMargins(7, 7, 7, 5);
    for (const Note& note : notes) {
      if (labels_.size() < most_notes) add(note.tone, plain(note.text));
    }
    if (notes.size() > most_notes) {
      add(Note::Tone::aside, QString("And %1 more.").arg(notes.size() - most_notes));
    }
    rows->addStretch();
    setBackgroundRole(QPalette::Base);
    setAutoFillBackground(true);
    tint();
  }

 protected:
  void changeEvent(QEvent* event) override {
    if (event->type() == QEvent::PaletteChange) tint();
  }

 private:
  void add(Note::Tone tone, const QString& text) {
    QLabel* label = plain_label(text);
    label->setMinimumWidth(1);  // Else one long word would widen the window.
    QFont bold;
    bold.setBold(true);
    if (tone == Note::Tone::headline) label->setFont(bold);
    layout()->addWidget(label);
    labels_.emplace_back(label, tone);
  }

  void tint() {
    for (const auto& [label, tone] : labels_) {
      const QColor& quiet = tone == Note::Tone::aside ? theme().faint_text : theme().text;
      QPalette colours;
      colours.setColor(label->foregroundRole(),
                       tone == Note::Tone::warning ? theme().warning : quiet);
      label->setPalette(colours);
    }
  }

  std::vector<std::pair<QLabel*, Note::Tone>> labels_;
};

}  // namespace

QWidget* notes_widget(const std::vector<Note>& notes) {
  return new Notes(notes);
}

QWidget* scrolling(QWidget* widget) {
  auto* area = new QScrollArea;
  area->setFrameShape(QFrame::NoFrame);
  area->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  area->setWidgetResizable(true);
  area->setWidget(widget);
  return area;
}

QColor colour_of(compare::Verdict verdict) {
  if (verdict == compare::Verdict::faster) return theme().accent;
  return verdict == compare::Verdict::slower ? theme().warning : theme().faint_text;
}

}  // namespace kernscope::viewer
