#pragma once

#include <functional>
#include <string>

class QWidget;

namespace kernscope::viewer {

/// Asks for a command, runs it under `kernscope` and shows its output. `recorded` gets the file.
void show_record_dialog(QWidget& window, std::function<void(const std::string&)> recorded);

}  // namespace kernscope::viewer
