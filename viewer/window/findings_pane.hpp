#pragma once

#include <QScrollArea>

#include "base/session.hpp"

namespace kernscope::viewer {

/// The verdict, why the GPU was idle, and what to change. A click on a finding shows its evidence.
class FindingsPane : public QScrollArea {
 public:
  explicit FindingsPane(Session& session, QWidget* parent = nullptr);

  /// Numbered from 1, as on the screen. Returns whether there is one.
  bool show_evidence(int number);

  QSize sizeHint() const override;

 protected:
  void changeEvent(QEvent* event) override;

 private:
  void rebuild();

  Session& session_;
};

}  // namespace kernscope::viewer
