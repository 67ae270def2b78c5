#include "window/details_pane.hpp"

#include <QTextBlock>

#include "base/text.hpp"
#include "base/theme.hpp"

namespace kernscope::viewer {
namespace {

constexpr std::size_t short_value = 48, max_value = 20'000;

QTextCharFormat format_of(const QColor& colour, QFont::Weight weight = QFont::Normal) {
  QTextCharFormat format;
  format.setForeground(colour);
  format.setFontWeight(weight);
  return format;
}

QString unbroken(QString text) {
  return text.replace(' ', QChar::Nbsp);
}

// Short facts run on in one paragraph, and each long one has its own after them.
void write_facts(QTextCursor& cursor, const std::vector<timeline::Details::Fact>& facts) {
  bool begins = true;
  for (const bool long_ones : {false, true}) {
    for (const auto& [name, value] : facts) {
      if ((value.size() > short_value) != long_ones) continue;
      std::exchange(begins, false) || long_ones ? cursor.insertBlock()
                                                : cursor.insertText("      ");
      cursor.insertText(unbroken(plain(name) + "  "), format_of(theme().faint_text));
      const QString text = plain(value.substr(0, max_value));
      cursor.insertText(long_ones ? text : unbroken(text), format_of(theme().text));
    }
  }
}

}  // namespace

DetailsPane::DetailsPane(Session& session, QWidget* parent) : QTextEdit(parent), session_(session) {
  setObjectName("details");
  setReadOnly(true);
  setUndoRedoEnabled(false);
  setFrameShape(QFrame::NoFrame);
  document()->setDocumentMargin(8);
  connect(&session, &Session::selection_changed, this, &DetailsPane::rewrite);
  rewrite();
}

QSize DetailsPane::sizeHint() const {
  return {600, 3 * (fontMetrics().height() + 4) + 20};
}

void DetailsPane::changeEvent(QEvent* event) {
  if (event->type() == QEvent::PaletteChange) rewrite();
  QTextEdit::changeEvent(event);
}

void DetailsPane::rewrite() {
  clear();
  QTextCursor cursor(document());
  QTextBlockFormat spaced;
  spaced.setBottomMargin(3);
  cursor.setBlockFormat(spaced);
  if (!session_.selection()) {
    cursor.insertText(
        "Click a kernel, a call or a gap to see what it is and why it is there.\n"
        "The wheel or W and S zoom, A and D pan, and a drag measures. ? lists all keys.",
        format_of(theme().faint_text));
    return;
  }
  const timeline::Details& details = session_.details();
  cursor.insertText(plain(details.title.substr(0, max_value)),
                    format_of(theme().text, QFont::Bold));
  if (!details.sentence.empty()) {
    cursor.insertBlock();
    cursor.insertText(plain(details.sentence), format_of(theme().text));
  }
  write_facts(cursor, details.facts);
  moveCursor(QTextCursor::Start);
}

}  // namespace kernscope::viewer
