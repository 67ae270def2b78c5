#pragma once

class QWidget;

namespace kernscope::viewer {

class Session;

/// The iterations of a loop or a phase that the user chooses, as a chart or as a table.
QWidget* iteration_panel(Session& session);

}  // namespace kernscope::viewer
