#pragma once

#include <QHash>
#include <QStaticText>

#include "tracks/lane_contents.hpp"
#include "tracks/scale.hpp"
#include "tracks/strip.hpp"

namespace kernscope::viewer {

/// What all lanes of one frame have in common.
struct Frame {
  QPainter& painter;
  const timeline::Timeline& timeline;
  Scale scale;
  double pixel_ratio = 1;
  timeline::Deadline deadline = timeline::no_deadline;
  const std::vector<bool>* matches = nullptr;  // By look. The others are dimmed.
  bool shows_critical_path = false;
  std::vector<LaneQuery> unread;  // The lanes that the deadline left coarse.
};

/// Draws one level of a row.
class LanePainter {
 public:
  /// For a new timeline or font.
  void forget();

  void paint(Frame& frame, timeline::RowId row, std::int32_t level, int top, int height,
             QRgb background);

 private:
  struct Lane {
    Frame& frame;
    timeline::RowId row;
    QRect area;
    QRgb background;
    timeline::View view = frame.scale.view(frame.pixel_ratio);
    Scale columns{frame.scale.window, 0, view.pixels};
  };

  void paint_pieces(const Lane& lane);
  void paint_utilisation(const Lane& lane);
  void paint_memory(const Lane& lane);
  void fill_strip(const Lane& lane);
  void light_critical_path(const Lane& lane);
  void paint_labels(const Lane& lane);
  QRgb colour_of(const Lane& lane, timeline::LookId look);
  const QStaticText& label_of(const Lane& lane, timeline::LookId look, int room);

  Strip strip_;
  LaneContents contents_;

  /// What falls into one column, of pieces too narrow to be drawn alone.
  struct Column {
    float covered = 0;
    Ns longest = -1;
    QRgb colour = 0;
  };
  std::vector<Column> narrow_;

  bool is_for_dark_ = false;
  std::vector<QRgb> colours_;           // By look; 0 until it is needed.
  QHash<quint64, QStaticText> labels_;  // By look and room.
};

}  // namespace kernscope::viewer
