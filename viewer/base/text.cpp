#include "base/text.hpp"

#include <QLabel>

#include "support/text.hpp"
#include "support/units.hpp"

namespace kernscope::viewer {

QString plain(std::string_view text) {
  // XML forbids the last two code points of the first plane, and any text may end up in an SVG.
  return QString::fromStdString(printable(text))
      .replace(QChar(0xfffe), QChar::ReplacementCharacter)
      .replace(QChar(0xffff), QChar::ReplacementCharacter);
}

QString tool_tip(const QString& lines) {
  constexpr qsizetype max_letters = 110, max_lines = 24;
  QStringList shown = lines.split('\n').mid(0, max_lines);
  for (QString& line : shown) {
    if (line.size() > max_letters) line = line.left(max_letters) + u'…';
  }
  return lines.isEmpty()
             ? QString()
             : "<p style='white-space:pre'>" + shown.join('\n').toHtmlEscaped() + "</p>";
}

QLabel* plain_label(const QString& text, QWidget* parent) {
  auto* label = new QLabel(parent);
  label->setTextFormat(Qt::PlainText);
  label->setWordWrap(true);
  label->setTextInteractionFlags(Qt::TextSelectableByMouse);
  label->setText(text);
  return label;
}

QString without_mnemonics(QString text) {
  return text.replace('&', "&&");
}

bool matches_loosely(const QString& text, const QString& typed) {
  const QStringList words = text.split(' ');
  return std::ranges::all_of(typed.split(' ', Qt::SkipEmptyParts), [&](const QString& wanted) {
    return std::ranges::any_of(words, [&](const QString& word) {
      qsizetype next = 0;
      return std::ranges::all_of(wanted, [&](QChar letter) {
        return (next = word.indexOf(letter, next, Qt::CaseInsensitive) + 1) > 0;
      });
    });
  });
}

QString duration(std::int64_t ns, int digits) {
  return QString::fromStdString(duration_text(ns, digits));
}

}  // namespace kernscope::viewer
