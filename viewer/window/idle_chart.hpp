#pragma once

#include "analysis/summary.hpp"
#include "base/chart.hpp"

namespace kernscope::viewer {

/// The GPU's time as one bar, of work and of each cause of idling, with a line for each part.
class IdleChart : public Chart {
 public:
  explicit IdleChart(const analysis::Summary& summary);

  void draw(QPainter& painter) override;

 protected:
  QString describe(QPoint point) const override;

 private:
  struct Part {
    QString name, explanation;
    model::Ns time = 0;
    std::optional<analysis::Cause> cause;  // None for work.
  };

  int line_height() const { return fontMetrics().height() + 3; }

  std::vector<Part> parts_;
  std::size_t listed_ = 0;  // The trifles at the end get no line.
  model::Ns whole_ = 0;
};

}  // namespace kernscope::viewer
