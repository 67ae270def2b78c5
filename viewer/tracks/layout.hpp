#pragma once

#include <QString>
#include <map>
#include <set>

#include "timeline/timeline.hpp"

namespace kernscope::viewer {

/// A group's heading or a row, at its place on the screen.
struct Line {
  static constexpr timeline::RowId heading = -1;

  std::int32_t group = 0;
  timeline::RowId row = heading;
  int top = 0, height = 0;
  std::int32_t levels = 0;  // Those that are shown.
  bool is_pinned = false;
  bool is_folded = false;

  bool is_heading() const { return row == heading; }
  int bottom() const { return top + height; }
};

/// Decides which lines there are, and where. The user's choices outlast a new timeline.
class Layout {
 public:
  /// Lines are laid out from `top` down, and their levels grow a little if there is room.
  struct Space {
    int top = 0, height = 0, text_height = 0;
  };

  void arrange(const timeline::Timeline* timeline, const Space& space);

  /// Pinned ones first. Each is at its place after scrolling.
  std::vector<Line> visible_lines() const;
  std::optional<Line> line_at(int y) const;

  /// Also if it is scrolled out of sight, but not if it is folded away or filtered out.
  std::optional<Line> line_of(timeline::RowId row) const;

  int level_height() const { return level_height_; }
  int level_top(const Line& line, std::int32_t level) const;
  std::optional<std::int32_t> level_at(const Line& line, int y) const;

  /// Where the pinned lines end and those that scroll begin.
  int pinned_bottom() const { return pinned_bottom_; }
  int max_scroll() const { return max_scroll_; }
  int scroll() const { return scroll_; }
  void set_scroll(int scroll);

  // Each of these arranges the lines anew.
  void toggle_fold(const Line& line);
  void toggle_pin(timeline::RowId row);
  void set_filter(const QString& text);

  /// Unfolds and scrolls as far as it takes to bring the item into sight.
  void show(const timeline::Item& item);

 private:
  void arrange() { arrange(timeline_, space_); }
  void list_lines();
  Line row_line(std::int32_t group, timeline::RowId row) const;
  bool is_folded(const std::string& key, bool by_default) const;
  int place_lines();
  Line scrolled(Line line) const;

  const timeline::Timeline* timeline_ = nullptr;
  Space space_;
  std::map<std::string, bool> folds_;  // By key.
  std::set<std::string> pins_;
  QString filter_;

  std::vector<Line> lines_;
  std::size_t pinned_count_ = 0;
  int level_height_ = 1, pinned_bottom_ = 0, max_scroll_ = 0, scroll_ = 0;
};

}  // namespace kernscope::viewer
