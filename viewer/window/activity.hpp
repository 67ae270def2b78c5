#pragma once

#include <QPointer>
#include <QTimer>
#include <QWidget>

#include "base/job.hpp"

class QLabel;
class QProgressBar;

namespace kernscope::viewer {

/// Shows what is going on in the background, and lets the user cancel it. Hidden when nothing is.
class Activity : public QWidget {
 public:
  explicit Activity(QWidget* parent = nullptr);

  /// Until the job ends. `cancelled` is called if the user cancels it.
  void track(Job& job, const QString& text, std::function<void()> cancelled = {});

  /// Cancels the latest. Returns whether there was one.
  bool cancel();

 private:
  struct Entry {
    QPointer<Job> job;
    QString text;
    std::function<void()> cancelled;
  };

  void refresh();

  std::vector<Entry> entries_;
  QLabel* label_;
  QProgressBar* bar_;
  QTimer timer_;
};

}  // namespace kernscope::viewer
