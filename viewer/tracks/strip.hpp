#pragma once

#include <QImage>
#include <vector>

class QPainter;

namespace kernscope::viewer {

/// A band that is described by one column for each device pixel. Copying pixel rows is several
/// times quicker than filling as many thin rectangles.
class Strip {
 public:
  /// All columns get the background, at full height.
  void reset(int columns, QRgb background);

  int columns() const { return static_cast<int>(colours_.size()); }
  QRgb& operator[](int column) { return colours_[column]; }

  /// The column then rises from the bottom to this share of the height.
  void set_height(int column, float share);

  /// On the screen as an image, and in a drawing as rectangles.
  void paint(QPainter& painter, const QRect& area);

 private:
  void paint_as_image(QPainter& painter, const QRect& area);
  void paint_as_rectangles(QPainter& painter, const QRect& area) const;
  float height_of(int column) const { return heights_.empty() ? 1 : heights_[column]; }

  QRgb background_ = 0;
  std::vector<QRgb> colours_, pixels_;
  std::vector<float> heights_;  // Empty if all are full.
};

/// `share` of the second, from 0 to 1.
inline QRgb blended(QRgb first, QRgb second, double share) {
  const auto of_second = static_cast<QRgb>(share * 256), of_first = 256 - of_second;
  const auto mix = [&](QRgb mask) {
    return (((first & mask) * of_first + (second & mask) * of_second) >> 8) & mask;
  };
  return 0xff000000 | mix(0xff00ff) | mix(0x00ff00);
}

}  // namespace kernscope::viewer
