#pragma once

#include <QColor>
#include <string>
#include <vector>

#include "compare/statistics.hpp"

class QWidget;

namespace kernscope::viewer {

struct Note {
  enum class Tone { headline, warning, plain, aside };

  Tone tone = Tone::plain;
  std::string text;
};

/// Paragraphs of plain text, one below the other.
QWidget* notes_widget(const std::vector<Note>& notes);

/// The widget at the width of its room, with a scroll bar if it is taller.
QWidget* scrolling(QWidget* widget);

QColor colour_of(compare::Verdict verdict);

}  // namespace kernscope::viewer
