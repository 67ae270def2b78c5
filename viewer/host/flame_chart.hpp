#pragma once

#include <memory>
#include <optional>

#include "analysis/host/flame.hpp"
#include "base/chart.hpp"

namespace kernscope::viewer {

/// A flame graph, with its root at the top. A click zooms to a function, and Escape back out.
class FlameChart : public Chart {
 public:
  struct Flame {
    std::shared_ptr<const analysis::HostCode> code;
    std::vector<analysis::FlameNode> nodes;
    QString title;  // Of the root.
  };

  explicit FlameChart(QWidget* parent = nullptr);

  void show_flame(Flame flame);
  void show_notice(const QString& text);

  const Flame& flame() const { return flame_; }
  const QString& notice() const { return notice_; }

  /// Empty if that node is hidden.
  QRectF box_of(std::size_t node) const;

  void draw(QPainter& painter) override;
  QString describe(QPoint point) const override;

 protected:
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void leaveEvent(QEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;

 private:
  int row_height() const;
  std::optional<std::size_t> node_at(QPoint point) const;
  QString label_of(const analysis::FlameNode& node) const;
  void draw_legend(QPainter& painter) const;
  void draw_node(QPainter& painter, std::size_t node) const;
  void hover(std::optional<std::size_t> node);

  Flame flame_;
  QString notice_;
  std::size_t zoomed_ = 0;
  int folded_ = 0;  // So many nodes after the root are shown only in its tool tip.
  std::optional<std::size_t> hovered_;
};

}  // namespace kernscope::viewer
