#pragma once

#include <memory>

#include "base/chart.hpp"
#include "panels/drawing.hpp"
#include "sweep/outcome.hpp"

namespace kernscope::viewer {

/// The variant, and its GPU if the study has several.
std::string title_of(const sweep::Outcome& outcome, const sweep::Column& column);

/// A chart of the speed-ups of all variants but the baseline.
class StudyChart : public Chart {
 protected:
  explicit StudyChart(std::shared_ptr<const sweep::Outcome> outcome);

  static QColor colour_of_variant(std::size_t variant);
  static void draw_marker(QPainter& painter, QPointF centre, std::size_t variant);
  static QString speedup_tick(double speedup);

  /// Logarithmic, so that half as fast is as far from 1 as twice as fast. It always holds 1.
  Axis speedup_axis(double from, double to) const;

  /// A line for each variant at the top: its marker, its name and what `remark` says of it.
  void draw_legend(QPainter& painter, const std::function<QString(std::size_t)>& remark) const;
  int legend_height() const;

  QString describe_cell(std::size_t variant, std::size_t input) const;
  QString why_no_speedups() const;  // Empty if there are some.

  std::shared_ptr<const sweep::Outcome> outcome_;
  std::vector<const sweep::Column*> variants_;
};

/// For each input, a bar for each variant.
class SpeedupChart : public StudyChart {
 public:
  explicit SpeedupChart(std::shared_ptr<const sweep::Outcome> outcome);

  QRect bar_area(std::size_t variant, std::size_t input) const;  // Empty if it has no speed-up.
  void draw(QPainter& painter) override;

 protected:
  QString describe(QPoint point) const override;

 private:
  QRect plot() const;
  QRect row_area(std::size_t variant, std::size_t input) const;
  Axis axis() const;
  void draw_bar(QPainter& painter, std::size_t variant, std::size_t input) const;

  int widest_name_ = 0;
};

/// Speed-ups against one property of the inputs.
class ScatterChart : public StudyChart {
 public:
  struct Point {
    QPointF place;
    std::size_t variant, input;
  };

  explicit ScatterChart(std::shared_ptr<const sweep::Outcome> outcome);

  void set_property(std::size_t property);
  std::vector<Point> points() const;
  void draw(QPainter& painter) override;

 protected:
  QString describe(QPoint point) const override;

 private:
  QRect plot() const;
  Axis property_axis() const;
  std::optional<double> value_of(std::size_t input) const;
  QString correlation_of(std::size_t variant) const;
  void draw_names(QPainter& painter, const std::vector<Point>& points) const;

  std::size_t property_ = 0;
};

}  // namespace kernscope::viewer
