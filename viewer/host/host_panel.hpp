#pragma once

#include <QWidget>

#include "base/session.hpp"

class QCheckBox;

namespace kernscope::viewer {

class FlameChart;

/// What the host's own code did while the GPU waited: in the selected gap, else in the range.
class HostPanel : public QWidget {
 public:
  explicit HostPanel(Session& session, QWidget* parent = nullptr);

  FlameChart& chart() const { return *chart_; }

 private:
  void refresh();
  std::optional<timeline::Item> selected_gap() const;

  Session& session_;
  QCheckBox* before_cuda_;
  FlameChart* chart_;
  bool shows_gap_ = false;
  Job job_;
};

}  // namespace kernscope::viewer
