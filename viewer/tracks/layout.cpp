#include "tracks/layout.hpp"

#include "base/text.hpp"

namespace kernscope::viewer {
namespace {

using timeline::Group;
using timeline::Row;
using timeline::RowKind;

constexpr int row_padding = 2;
constexpr std::int32_t max_unfolded_levels = 8, folded_levels = 3;
constexpr int threads_always_open = 3;

}  // namespace

bool Layout::is_folded(const std::string& key, bool by_default) const {
  const auto choice = folds_.find(key);
  return choice != folds_.end() ? choice->second : by_default;
}

Line Layout::row_line(std::int32_t group, timeline::RowId id) const {
  const Row& row = timeline_->rows()[id];
  const bool is_deep = row.levels > max_unfolded_levels;
  const bool folded = row.levels > 1 && is_folded(row.key, is_deep);
  const std::int32_t levels = !folded ? row.levels : is_deep ? folded_levels : 1;
  return {group, id, 0, 0, levels, pins_.contains(row.key), folded};
}

void Layout::list_lines() {
  std::vector<Line> others;
  std::optional<Line> process;  // Its heading, until a thread of it is listed.
  bool process_is_folded = false;
  std::int64_t busiest = 0;
  int threads = 0;
  for (std::int32_t index = 0; index < std::ssize(timeline_->groups()); ++index) {
    const Group& group = timeline_->groups()[index];
    if (group.depth == 0) busiest = 0, threads = 0, process_is_folded = false, process.reset();
    if (group.depth > 0) busiest = std::max(busiest, group.events), ++threads;
    const bool is_profilers = std::ranges::all_of(group.rows, [&](timeline::RowId row) {
      return timeline_->rows()[row].kind == RowKind::overhead;
    });
    const bool is_minor =
        threads > 0 &&
        (is_profilers || (threads > threads_always_open && group.events < busiest / 20));
    const bool folded = filter_.isEmpty() && is_folded(group.key, is_minor);
    const Line heading{.group = index, .is_folded = folded};

    std::vector<Line> rows;
    for (const timeline::RowId row : group.rows) {
      const Line line = row_line(index, row);
      if (line.is_pinned) {
        lines_.push_back(line);
      } else if (!folded && (filter_.isEmpty() ||
                             matches_loosely(plain(group.name + ' ' + timeline_->rows()[row].name),
                                             filter_))) {
        rows.push_back(line);
      }
    }
    if (process_is_folded) continue;
    if (group.depth == 0) process_is_folded = folded;
    if (!filter_.isEmpty() && rows.empty()) {
      if (group.depth == 0) process = heading;
      continue;
    }
    if (process) others.push_back(*std::exchange(process, std::nullopt));
    others.push_back(heading);
    others.insert(others.end(), rows.begin(), rows.end());
  }
  pinned_count_ = lines_.size();
  lines_.insert(lines_.end(), others.begin(), others.end());
}

// Returns where the last one ends.
int Layout::place_lines() {
  int top = space_.top;
  pinned_bottom_ = top;
  for (Line& line : lines_) {
    line.top = top;
    if (line.is_heading()) {
      line.height = space_.text_height + 8;
    } else {
      const RowKind kind = timeline_->rows()[line.row].kind;
      const int least = kind == RowKind::memory ? 2 * space_.text_height : 0;
      line.height = std::max(least, line.levels * level_height_) + 2 * row_padding;
    }
    top += line.height;
    if (line.is_pinned) pinned_bottom_ = top;
  }
  return top;
}

void Layout::arrange(const timeline::Timeline* timeline, const Space& space) {
  timeline_ = timeline;
  space_ = space;
  lines_.clear();
  pinned_count_ = 0;
  if (timeline_ != nullptr) list_lines();
  const int bottom = space.top + space.height, least = space.text_height + 3;
  level_height_ = 2 * space.text_height + 4;
  while (place_lines() > bottom && level_height_ > least) --level_height_;

  // Pinned lines that would crowd out the rest scroll with it.
  for (; pinned_bottom_ > space.top + space.height * 2 / 3 && pinned_count_ > 0; --pinned_count_) {
    pinned_bottom_ = lines_[pinned_count_ - 1].top;
  }
  max_scroll_ = lines_.empty() ? 0 : std::max(0, lines_.back().bottom() - bottom);
  set_scroll(scroll_);
}

void Layout::set_scroll(int scroll) {
  scroll_ = std::clamp(scroll, 0, max_scroll_);
}

Line Layout::scrolled(Line line) const {
  if (line.top >= pinned_bottom_) line.top -= scroll_;
  return line;
}

std::vector<Line> Layout::visible_lines() const {
  const auto others = lines_.begin() + static_cast<std::ptrdiff_t>(pinned_count_);
  std::vector<Line> visible(lines_.begin(), others);
  auto line = std::partition_point(others, lines_.end(), [&](const Line& one) {
    return one.bottom() - scroll_ <= pinned_bottom_;
  });
  for (; line != lines_.end() && line->top - scroll_ < space_.top + space_.height; ++line) {
    visible.push_back(scrolled(*line));
  }
  return visible;
}

std::optional<Line> Layout::line_at(int y) const {
  if (y < space_.top || y >= space_.top + space_.height) return std::nullopt;
  for (const Line& line : visible_lines()) {
    if (line.top <= y && y < line.bottom()) return line;
  }
  return std::nullopt;
}

std::optional<Line> Layout::line_of(timeline::RowId row) const {
  const auto line = std::ranges::find(lines_, row, &Line::row);
  return line != lines_.end() ? std::optional(scrolled(*line)) : std::nullopt;
}

int Layout::level_top(const Line& line, std::int32_t level) const {
  return line.top + row_padding + std::min(level, line.levels - 1) * level_height_;
}

std::optional<std::int32_t> Layout::level_at(const Line& line, int y) const {
  if (line.is_heading()) return std::nullopt;
  return std::clamp((y - line.top - row_padding) / level_height_, 0, line.levels - 1);
}

void Layout::toggle_fold(const Line& line) {
  const std::string& key =
      line.is_heading() ? timeline_->groups()[line.group].key : timeline_->rows()[line.row].key;
  folds_[key] = !line.is_folded;
  arrange();
}

void Layout::toggle_pin(timeline::RowId row) {
  const auto [pin, added] = pins_.insert(timeline_->rows()[row].key);
  if (!added) pins_.erase(pin);
  arrange();
}

void Layout::set_filter(const QString& text) {
  filter_ = text.trimmed();
  arrange();
}

void Layout::show(const timeline::Item& item) {
  std::optional<Line> line = line_of(item.row);
  if (!line || item.level >= line->levels) {
    const Group* process = nullptr;
    for (const Group& group : timeline_->groups()) {
      if (group.depth == 0) process = &group;
      if (std::ranges::count(group.rows, item.row) == 0) continue;
      folds_[group.key] = false;
      if (process != nullptr) folds_[process->key] = false;
    }
    if (item.level > 0) folds_[timeline_->rows()[item.row].key] = false;
    arrange();
    line = line_of(item.row);
  }
  if (!line || line->is_pinned) return;
  const int top = level_top(*line, item.level), bottom = space_.top + space_.height;
  if (top < pinned_bottom_ || top + level_height_ > bottom) {
    set_scroll(scroll_ + top - (pinned_bottom_ + bottom) / 2);
  }
}

}  // namespace kernscope::viewer
