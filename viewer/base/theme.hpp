// Work is drawn in cool colours and idle time in warm ones. Those that carry a meaning differ also
// for eyes that lack one kind of cone.
#pragma once

#include <QColor>
#include <string_view>

#include "timeline/rows.hpp"

namespace kernscope::viewer {

struct Theme {
  bool is_dark = false;
  QColor window;   // Bars and headers.
  QColor surface;  // Behind charts and tables.
  QColor band;     // Every other row.
  QColor line, text, faint_text;
  QColor accent;  // Selections, and the true time of a phase.
  QColor warning;
  QColor kernel, copy, memset;  // Where they are shown as sums.

  /// The same in every run and both themes. Digits do not count, so `step#1` is like `step#2`.
  static QColor of_name(std::string_view name);
  static QColor of_stage(analysis::Stage stage);
  QColor of_cause(analysis::Cause cause) const;
  QColor of_look(const timeline::Look& look) const;

  /// Black or white, whichever reads better.
  static QColor ink_on(const QColor& background);
};

const Theme& theme();

/// Every widget is repainted, and gets a QEvent::PaletteChange.
void set_theme(bool dark);

/// Sets the style, the font, and the theme that the desktop has. Call it once.
void dress_application();

QColor translucent(QColor colour, double opacity);

/// `share` of the second.
QColor mixed(const QColor& first, const QColor& second, double share);

}  // namespace kernscope::viewer
