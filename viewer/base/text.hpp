// Text from a recording reaches the screen only through these, so that it stays text.
#pragma once

#include <QString>
#include <cstdint>
#include <string_view>

class QLabel;
class QWidget;

namespace kernscope::viewer {

/// With control characters spelled out.
QString plain(std::string_view text);

/// Qt takes a tool tip for HTML if it looks like it. This shows the lines as they are, cut if long.
QString tool_tip(const QString& lines);

/// A label that wraps, can be selected, and never takes its text for HTML.
QLabel* plain_label(const QString& text = {}, QWidget* parent = nullptr);

/// For the title of a menu item, a tab or a button, where "&" marks a key.
QString without_mnemonics(QString text);

/// Whether each word that was typed is in the text, in any case, if need be with letters left out.
bool matches_loosely(const QString& text, const QString& typed);

QString duration(std::int64_t ns, int digits = 3);

}  // namespace kernscope::viewer
