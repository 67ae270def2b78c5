#pragma once

#include <QTextEdit>

#include "base/session.hpp"

namespace kernscope::viewer {

/// Says what the selected item is. With none, it says how to get about.
class DetailsPane : public QTextEdit {
 public:
  explicit DetailsPane(Session& session, QWidget* parent = nullptr);

  QSize sizeHint() const override;
  QSize minimumSizeHint() const override { return {100, 2 * fontMetrics().height()}; }

 protected:
  void changeEvent(QEvent* event) override;

 private:
  void rewrite();

  Session& session_;
};

}  // namespace kernscope::viewer
