// What is drawn over the lanes: the selected item with its links, and the selected range.
#pragma once

#include <QRect>

#include "tracks/lane_painter.hpp"
#include "tracks/layout.hpp"

namespace kernscope::viewer {

/// Where the item is, or would be if it were in sight. Nothing if its row is not laid out.
std::optional<QRectF> area_of(const timeline::Item& item, const Layout& layout, const Scale& scale);

void paint_selection(const Frame& frame, const Layout& layout, const QRect& lanes,
                     const timeline::Item& item, const timeline::Details& details);

void paint_range(const Frame& frame, const QRect& lanes, model::Window range,
                 const QString& measure);

/// Hatches the stretches in which capture was off.
void paint_uncaptured(const Frame& frame, const QRect& lanes);

}  // namespace kernscope::viewer
