#include "base/chart.hpp"

#include <QBuffer>
#include <QClipboard>
#include <QContextMenuEvent>
#include <QFileDialog>
#include <QGuiApplication>
#include <QMenu>
#include <QMessageBox>
#include <QPainter>
#include <QSaveFile>
#include <QSvgGenerator>
#include <QToolTip>

#include "base/text.hpp"
#include "base/theme.hpp"
#include "support/error.hpp"

namespace kernscope::viewer {
namespace {

bool names_svg(const QString& path) {
  return path.endsWith(".svg", Qt::CaseInsensitive);
}

void draw_svg(QWidget& widget, QIODevice& file) {
  QSvgGenerator svg;
  svg.setOutputDevice(&file);
  svg.setSize(widget.size());
  svg.setViewBox(widget.rect());
  svg.setResolution(widget.logicalDpiY());
  svg.setTitle("kernscope");
  QPainter painter(&svg);
  if (auto* chart = dynamic_cast<Chart*>(&widget)) {
    chart->paint_on(painter);
  } else {
    widget.render(&painter);
  }
}

QByteArray picture_of(QWidget& widget, bool as_svg) {
  QBuffer buffer;
  buffer.open(QIODevice::WriteOnly);
  as_svg ? draw_svg(widget, buffer) : void(widget.grab().save(&buffer, "PNG"));
  return buffer.data();
}

void write_file(const QString& path, const QByteArray& bytes) {
  QSaveFile file(path);
  if (file.open(QIODevice::WriteOnly) && file.write(bytes) == bytes.size() && file.commit()) return;
  fail("{}: {}", path.toStdString(), file.errorString().toStdString());
}

void say_not_exported(QWidget* window, const Error& error) {
  auto* box = new QMessageBox(QMessageBox::Warning, "Not exported", plain(error.what()),
                              QMessageBox::Ok, window);
  box->setAttribute(Qt::WA_DeleteOnClose);
  box->setTextFormat(Qt::PlainText);
  box->open();
}

}  // namespace

Chart::Chart(QWidget* parent) : QWidget(parent) {
  setAttribute(Qt::WA_OpaquePaintEvent);
}

void Chart::paint_on(QPainter& painter) {
  painter.fillRect(rect(), theme().surface);
  painter.setFont(font());
  painter.setPen(theme().text);
  draw(painter);
}

void Chart::draw_notice(QPainter& painter, const QString& text) const {
  painter.setPen(theme().faint_text);
  painter.drawText(rect().adjusted(16, 0, -16, 0), Qt::AlignCenter | Qt::TextWordWrap, text);
}

bool Chart::event(QEvent* event) {
  if (event->type() != QEvent::ToolTip) return QWidget::event(event);
  const auto* help = static_cast<QHelpEvent*>(event);
  QToolTip::showText(help->globalPos(), tool_tip(describe(help->pos())), this,
                     QRect(help->pos() - QPoint(2, 2), QSize(5, 5)));
  return true;
}

void Chart::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  paint_on(painter);
}

void Chart::contextMenuEvent(QContextMenuEvent* event) {
  auto* menu = new QMenu(this);
  menu->setAttribute(Qt::WA_DeleteOnClose);
  extend_menu(*menu, event->pos());
  menu->addSeparator();
  add_picture_actions(*menu, *this);
  menu->popup(event->globalPos());
}

void save_picture(QWidget& widget, const QString& path) {
  write_file(path, picture_of(widget, names_svg(path)));
}

// The widget is drawn first, since new data may replace it while the user picks a name.
void export_picture(QWidget& widget) {
  QWidget* const window = widget.window();
  auto* dialog = new QFileDialog(window, "Export", {}, "PNG image (*.png);;SVG drawing (*.svg)");
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  dialog->setAcceptMode(QFileDialog::AcceptSave);
  dialog->setDefaultSuffix("png");
  QObject::connect(dialog, &QFileDialog::filterSelected, [dialog](const QString& filter) {
    dialog->setDefaultSuffix(filter.left(3).toLower());
  });
  QObject::connect(dialog, &QFileDialog::fileSelected,
                   [window, png = picture_of(widget, false),
                    svg = picture_of(widget, true)](const QString& path) {
                     try {
                       write_file(path, names_svg(path) ? svg : png);
                     } catch (const Error& error) {
                       say_not_exported(window, error);
                     }
                   });
  dialog->open();
}

void add_picture_actions(QMenu& menu, QWidget& widget) {
  menu.addAction("Export as PNG or SVG…", &widget, [&widget] { export_picture(widget); });
  menu.addAction("Copy as image", &widget,
                 [&widget] { QGuiApplication::clipboard()->setPixmap(widget.grab()); });
}

}  // namespace kernscope::viewer
