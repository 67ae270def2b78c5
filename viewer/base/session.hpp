#pragma once

#include "base/job.hpp"
#include "timeline/timeline.hpp"

namespace kernscope::viewer {

/// One open recording and what the user has picked in it, which all its views share.
class Session : public QObject {
  Q_OBJECT

 public:
  explicit Session(QObject* parent = nullptr);

  /// Null until it is read. A plain one comes first, then the explained one, and more if the
  /// recording grows. Jobs copy the pointer.
  const std::shared_ptr<const timeline::Timeline>& timeline() const { return timeline_; }
  void set_timeline(std::shared_ptr<const timeline::Timeline> timeline);

  /// Null until it is explained.
  const analysis::Summary* summary() const { return timeline_ ? timeline_->summary() : nullptr; }

  /// What a view says while there is no summary.
  const QString& why_unexplained() const { return why_unexplained_; }
  void set_why_unexplained(const QString& text);

  const std::optional<model::Window>& range() const { return range_; }
  void set_range(std::optional<model::Window> range);

  /// The range, or else the whole run.
  model::Window window() const;

  const std::optional<timeline::Item>& selection() const { return selection_; }
  void select(std::optional<timeline::Item> item);
  const timeline::Details& details() const { return details_; }  // Of the selection.

  // These lead the timeline to a place, and leave the range alone.
  void reveal(const timeline::Place& place);
  void reveal_finding(const analysis::Finding& finding);  // One of the summary's.
  void reveal_phase(std::int32_t phase);                  // Its longest call in the window.
  void reveal_named(std::string name);  // The longest kernel, copy or call of that full name.

 Q_SIGNALS:
  /// Also when `why_unexplained` changes. The selection is cleared first.
  void timeline_changed();
  void range_changed();
  void selection_changed();
  void revealed(const kernscope::timeline::Place& place);

  /// For the status bar.
  void remarked(const QString& text);

 private:
  void reveal_item(const std::optional<timeline::Item>& item);

  std::shared_ptr<const timeline::Timeline> timeline_;
  QString why_unexplained_ = "Analysing…";
  std::optional<model::Window> range_;
  std::optional<timeline::Item> selection_;
  timeline::Details details_;
  Job search_;
};

}  // namespace kernscope::viewer
