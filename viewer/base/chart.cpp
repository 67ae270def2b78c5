#include "base/chart.hpp"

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

void write_svg(QWidget& widget, QIODevice& file) {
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
  QSaveFile file(path);
  if (file.open(QIODevice::WriteOnly)) {
    if (path.endsWith(".svg", Qt::CaseInsensitive)) {
      write_svg(widget, file);
    } else if (!widget.grab().save(&file, "PNG")) {
      file.cancelWriting();
    }
    if (file.commit()) return;
  }
  fail("{}: {}", path.toStdString(), file.errorString().toStdString());
}

void export_picture(QWidget& widget) {
  QFileDialog dialog(&widget, "Export", {}, "PNG image (*.png);;SVG drawing (*.svg)");
  dialog.setAcceptMode(QFileDialog::AcceptSave);
  dialog.setDefaultSuffix("png");
  QObject::connect(&dialog, &QFileDialog::filterSelected, [&](const QString& filter) {
    dialog.setDefaultSuffix(filter.left(3).toLower());
  });
  if (dialog.exec() != QDialog::Accepted) return;
  try {
    save_picture(widget, dialog.selectedFiles().front());
  } catch (const Error& error) {
    QMessageBox box(QMessageBox::Warning, "Not exported", plain(error.what()), QMessageBox::Ok,
                    &widget);
    box.setTextFormat(Qt::PlainText);
    box.exec();
  }
}

void add_picture_actions(QMenu& menu, QWidget& widget) {
  menu.addAction("Export as PNG or SVG…", &widget, [&widget] { export_picture(widget); });
  menu.addAction("Copy as image", &widget,
                 [&widget] { QGuiApplication::clipboard()->setPixmap(widget.grab()); });
}

}  // namespace kernscope::viewer
