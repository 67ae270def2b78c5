#pragma once

#include <QWidget>

class QMenu;

namespace kernscope::viewer {

/// A widget that draws through one function, so that it can be saved as PNG or SVG. Its context
/// menu offers that.
class Chart : public QWidget {
 public:
  explicit Chart(QWidget* parent = nullptr);

  /// Over the whole of `rect()`, which is already filled with the theme's surface. The painter has
  /// the widget's font, and a pen in the colour of text.
  virtual void draw(QPainter& painter) = 0;

  /// The same with the background and the painter's set-up.
  void paint_on(QPainter& painter);

 protected:
  /// The lines of the tool tip at this point, as plain text.
  virtual QString describe(QPoint /*point*/) const { return {}; }
  virtual void extend_menu(QMenu& /*menu*/, QPoint /*point*/) {}

  /// In the middle, where there is nothing to draw: says why.
  void draw_notice(QPainter& painter, const QString& text) const;

  bool event(QEvent* event) override;
  void paintEvent(QPaintEvent* event) override;
  void contextMenuEvent(QContextMenuEvent* event) override;
};

/// Writes any widget as SVG if the name ends in .svg, and else as PNG. Fails with an Error.
void save_picture(QWidget& widget, const QString& path);

/// Asks for a name, saves the widget, and says so if that fails.
void export_picture(QWidget& widget);

/// "Export as PNG or SVG" and "Copy as image".
void add_picture_actions(QMenu& menu, QWidget& widget);

}  // namespace kernscope::viewer
