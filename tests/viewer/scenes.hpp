// Programs with round numbers, for the tests of the timeline and of the window.
#pragma once

#include <QTest>

#include "../unit/explain/machine.hpp"
#include "tracks/timeline_view.hpp"

namespace kernscope::testing {

using timeline::RowKind;

inline constexpr Ns loop_start = 5000 * ms, period = 100 * us;
inline constexpr int iterations = 200;

/// Five seconds pass before the GPU is used. Each step then launches for 4 us, waits 26 us for its
/// kernel, and computes for 70 us on the host.
inline void idle_loop(Machine& machine) {
  machine.scene.catalog.run.end = 1;
  machine.now = loop_start;
  for (int step = 0; step < iterations; ++step) {
    machine.range("step", [&] {
      machine.next_site = machine.site(12);
      machine.launch(26 * us, step % 50 == 20 ? "rare(int*)" : "relax(int*)");
      machine.next_site = machine.site(13);
      machine.sync();
      machine.host(70 * us);
    });
  }
}

/// A timer round the launch of a kernel of 2 ms, with no wait inside.
inline void wrong_timer(Machine& machine) {
  repeat(20, [&] {
    machine.clock(20);
    machine.launch(2 * ms);
    machine.host(40 * us);
    machine.clock(22);
    machine.sync();
  });
}

inline timeline::RowId row_of(const viewer::TimelineView& view, RowKind kind) {
  const std::vector<timeline::Row>& rows = view.session().timeline()->rows();
  return static_cast<timeline::RowId>(std::ranges::find(rows, kind, &timeline::Row::kind) -
                                      rows.begin());
}

/// The middle of the row's first level, at this time.
inline QPoint point_of(const viewer::TimelineView& view, RowKind kind, Ns time) {
  const viewer::Layout& layout = view.canvas().layout;
  return {
      static_cast<int>(view.canvas().scale().x_of(time)),
      layout.level_top(layout.line_of(row_of(view, kind)).value(), 0) + layout.level_height() / 2};
}

inline model::Window shown(const viewer::TimelineView& view) {
  return view.canvas().viewport.shown();
}

inline Ns length_shown(const viewer::TimelineView& view) {
  return shown(view).end - shown(view).start;
}

inline void drag(QWidget& widget, QPoint from, QPoint to, Qt::KeyboardModifiers keys = {}) {
  QTest::mousePress(&widget, Qt::LeftButton, keys, from);
  for (const QPoint point : {(from + to) / 2, to}) QTest::mouseMove(&widget, point);
  QTest::mouseRelease(&widget, Qt::LeftButton, keys, to);
}

inline void turn_wheel(QWidget& widget, QPoint point, int notches,
                       Qt::KeyboardModifiers keys = {}) {
  QWheelEvent event(point, widget.mapToGlobal(point), {}, {0, 120 * notches}, Qt::NoButton, keys,
                    Qt::NoScrollPhase, false);
  QCoreApplication::sendEvent(&widget, &event);
}

}  // namespace kernscope::testing

// The machine may be busy, and no test depends on how long anything takes.
#define AWAIT(condition) QTRY_VERIFY_WITH_TIMEOUT(condition, 60'000)
