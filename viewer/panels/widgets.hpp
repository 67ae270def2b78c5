// The parts that panels are put together from.
#pragma once

#include <QComboBox>
#include <QLabel>
#include <functional>

#include "base/job.hpp"
#include "panels/table.hpp"

class QHBoxLayout;
class QLineEdit;
class QSplitter;

namespace kernscope::viewer {

class Session;
class TableView;

/// Calls `refresh` after the session's timeline or range has changed: at once if the widget is
/// visible, and else when it is next shown.
void follow(Session& session, QWidget& widget, std::function<void()> refresh);

/// One line of plain text, cut to its room. The tool tip has all of it.
class Caption : public QLabel {
 public:
  Caption();

  /// Says how far the job has come, for as long as it runs.
  void watch(const Job& job);

 protected:
  bool event(QEvent* event) override;
  void paintEvent(QPaintEvent* event) override;
};

/// A combo box that stays narrow, however long its items are.
class Chooser : public QComboBox {
 public:
  Chooser();

  void showPopup() override;

 protected:
  void paintEvent(QPaintEvent* event) override;
};

/// A bar of controls above one or more bodies.
class Pane : public QWidget {
 public:
  Pane();

  void add_control(QWidget* control, int stretch = 0);
  void add_body(QWidget* body);

  /// A control that filters the table.
  QLineEdit* add_filter(TableView& table);

 private:
  QHBoxLayout* controls_;
};

/// The first takes about `share` of the room.
QSplitter* split(Qt::Orientation orientation, QWidget* first, QWidget* second, double share);

bool is_simulated(const Session& session);

/// Ready for a view. A simulated one says so in its header, which every copy and picture holds.
std::shared_ptr<const Table> finished(Table table, bool is_simulated);

/// It has no rows, and says this.
std::shared_ptr<const Table> empty_table(const QString& why);

}  // namespace kernscope::viewer
