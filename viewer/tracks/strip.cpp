#include "tracks/strip.hpp"

#include <QPaintEngine>
#include <QPainter>

namespace kernscope::viewer {

void Strip::reset(int columns, QRgb background) {
  background_ = background;
  colours_.assign(columns, background);
  heights_.clear();
}

void Strip::set_height(int column, float share) {
  heights_.resize(colours_.size(), 1);
  heights_[column] = share;
}

void Strip::paint(QPainter& painter, const QRect& area) {
  if (area.isEmpty()) return;
  painter.paintEngine()->type() == QPaintEngine::Raster ? paint_as_image(painter, area)
                                                        : paint_as_rectangles(painter, area);
}

void Strip::paint_as_image(QPainter& painter, const QRect& area) {
  const double ratio = static_cast<double>(columns()) / area.width();
  const int rows = std::max(1, qRound(area.height() * ratio));
  pixels_.resize(colours_.size() * rows);
  for (int row = 0; row < rows; ++row) {
    QRgb* const pixels = &pixels_[colours_.size() * row];
    std::ranges::copy(colours_, pixels);
    // Anything above zero fills the lowest row.
    const float floor = static_cast<float>(rows - 1 - row) / static_cast<float>(rows);
    for (std::size_t column = 0; column < heights_.size(); ++column) {
      pixels[column] = heights_[column] > floor ? pixels[column] : background_;
    }
  }
  painter.drawImage(area, QImage(reinterpret_cast<const uchar*>(pixels_.data()), columns(), rows,
                                 QImage::Format_RGB32));
}

void Strip::paint_as_rectangles(QPainter& painter, const QRect& area) const {
  const double width = static_cast<double>(area.width()) / columns();
  for (int first = 0, end = 0; first < columns(); first = end) {
    while (end < columns() && colours_[end] == colours_[first] &&
           height_of(end) == height_of(first))
      ++end;
    const double height = static_cast<double>(height_of(first)) * area.height();
    if (colours_[first] == background_ || height == 0) continue;
    painter.fillRect(QRectF(area.left() + first * width, area.top() + area.height() - height,
                            (end - first) * width, height),
                     QColor(colours_[first]));
  }
}

}  // namespace kernscope::viewer
