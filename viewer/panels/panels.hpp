// The tables and charts below the timeline.
#pragma once

#include <QString>
#include <vector>

class QWidget;

namespace kernscope::viewer {

class Session;

struct Panel {
  QString title;
  QWidget* widget;  // The caller owns it, and deletes it before the session.
};

/// Phases, Iterations, Stages, Kernels and Calls. Each follows the session while it is visible.
std::vector<Panel> breakdown_panels(Session& session);

}  // namespace kernscope::viewer
