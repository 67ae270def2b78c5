#pragma once

#include <QList>

class QAction;
class QWidget;

namespace kernscope::viewer {

/// Lists every command with its key, and the timeline's gestures. Typing narrows the list, and
/// Enter runs a command.
void show_command_list(QWidget& window, const QList<QAction*>& commands);

}  // namespace kernscope::viewer
