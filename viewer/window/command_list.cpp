#include "window/command_list.hpp"

#include <QAction>
#include <QCoreApplication>
#include <QDialog>
#include <QHeaderView>
#include <QKeyEvent>
#include <QLineEdit>
#include <QTreeWidget>
#include <QVBoxLayout>

#include "base/text.hpp"

namespace kernscope::viewer {
namespace {

constexpr std::pair<const char*, const char*> gestures[] = {
    {"Zoom about the pointer", "Wheel, or W and S"},
    {"Pan", "A and D, Shift+wheel, or Shift+drag"},
    {"Scroll the tracks", "Up, Down, or the wheel on the names"},
    {"Measure, and limit the tables to a range", "Drag"},
    {"Zoom to an item", "Double click"},
    {"Fold or pin a track", "Click its name, or its pin"}};

class CommandList : public QDialog {
 public:
  CommandList(QWidget& window, const QList<QAction*>& commands) : QDialog(&window) {
    setObjectName("commands");
    setWindowTitle("Commands and keys");
    setAttribute(Qt::WA_DeleteOnClose);
    auto* typed = new QLineEdit;
    typed->setPlaceholderText("Type a command");
    list_->setHeaderHidden(true);
    list_->setColumnCount(2);
    list_->setRootIsDecorated(false);
    list_->setFocusPolicy(Qt::NoFocus);
    list_->header()->setSectionResizeMode(QHeaderView::ResizeToContents);
    for (const auto& [what, how] : gestures) new QTreeWidgetItem(list_, {what, how});
    for (QAction* command : commands) {
      auto* item = new QTreeWidgetItem(
          list_,
          {command->text().remove('&'), command->shortcut().toString(QKeySequence::NativeText)});
      item->setData(0, Qt::UserRole, QVariant::fromValue(command));
      item->setDisabled(!command->isEnabled());
    }
    auto* column = new QVBoxLayout(this);
    column->addWidget(typed);
    column->addWidget(list_);
    connect(typed, &QLineEdit::textChanged, this, &CommandList::narrow);
    connect(list_, &QTreeWidget::itemClicked, this, &CommandList::run);
    resize(fontMetrics().averageCharWidth() * 104, fontMetrics().height() * 40);
  }

 protected:
  void keyPressEvent(QKeyEvent* event) override {
    QTreeWidgetItem* const current = list_->currentItem();
    QTreeWidgetItem* next = nullptr;
    switch (event->key()) {
      case Qt::Key_Return:
      case Qt::Key_Enter: return run(current);
      case Qt::Key_Up: next = list_->itemAbove(current); break;
      case Qt::Key_Down: next = current ? list_->itemBelow(current) : list_->itemAt(0, 0); break;
      default: return QDialog::keyPressEvent(event);
    }
    if (next != nullptr) list_->setCurrentItem(next);
  }

 private:
  static QAction* command_of(const QTreeWidgetItem* item) {
    return item != nullptr ? item->data(0, Qt::UserRole).value<QAction*>() : nullptr;
  }

  // The first command that holds the very text is preferred.
  void narrow(const QString& typed) {
    QTreeWidgetItem *first = nullptr, *exact = nullptr;
    for (int row = list_->topLevelItemCount(); row-- > 0;) {
      QTreeWidgetItem* item = list_->topLevelItem(row);
      item->setHidden(!matches_loosely(item->text(0), typed));
      if (item->isHidden() || item->isDisabled() || command_of(item) == nullptr) continue;
      first = item;
      if (item->text(0).contains(typed, Qt::CaseInsensitive)) exact = item;
    }
    list_->setCurrentItem(exact != nullptr ? exact : first);
  }

  void run(QTreeWidgetItem* item) {
    QAction* command = command_of(item);
    if (command == nullptr) return;
    accept();
    QMetaObject::invokeMethod(command, &QAction::trigger, Qt::QueuedConnection);
  }

  QTreeWidget* list_ = new QTreeWidget;
};

}  // namespace

void show_command_list(QWidget& window, const QList<QAction*>& commands) {
  (new CommandList(window, commands))->open();
}

}  // namespace kernscope::viewer
