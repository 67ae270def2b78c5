#include "base/session.hpp"

namespace kernscope::viewer {

Session::Session(QObject* parent) : QObject(parent) {
  connect(&search_, &Job::failed, this, &Session::remarked);
}

void Session::set_timeline(std::shared_ptr<const timeline::Timeline> timeline) {
  search_.cancel();
  select(std::nullopt);
  // Views may still point into the old one until they have heard of the new.
  const auto old = std::exchange(timeline_, std::move(timeline));
  Q_EMIT timeline_changed();
}

void Session::set_why_unexplained(const QString& text) {
  why_unexplained_ = text;
  if (summary() == nullptr) Q_EMIT timeline_changed();
}

void Session::set_range(std::optional<model::Window> range) {
  if (std::exchange(range_, range) != range) Q_EMIT range_changed();
}

model::Window Session::window() const {
  if (range_ || !timeline_) return range_.value_or(model::Window{});
  const model::Run& run = timeline_->recording().catalog().run;
  return {run.start, run.end + 1};
}

void Session::select(std::optional<timeline::Item> item) {
  if (std::exchange(selection_, item) == item) return;
  try {
    details_ = item ? timeline_->details(*item) : timeline::Details{};
  } catch (const std::exception& error) {
    details_ = {"This cannot be read", error.what()};
  }
  Q_EMIT selection_changed();
}

void Session::reveal(const timeline::Place& place) {
  search_.cancel();
  select(place.item);
  Q_EMIT revealed(place);
}

void Session::reveal_finding(const analysis::Finding& finding) {
  search_.start(
      [timeline = timeline_, &finding](const Progress&) { return timeline->evidence(finding); },
      [this](const timeline::Place& place) { reveal(place); });
}

void Session::reveal_phase(std::int32_t phase) {
  if (summary() == nullptr) return;
  search_.start(
      [timeline = timeline_, phase, within = window()](const Progress& progress) {
        return timeline->longest_of_phase(phase, within, progress);
      },
      [this](const auto& item) { reveal_item(item); });
}

void Session::reveal_named(std::string name) {
  if (!timeline_) return;
  search_.start(
      [timeline = timeline_, name = std::move(name), within = window()](const Progress& progress) {
        return timeline->longest_named(name, within, progress);
      },
      [this](const auto& item) { reveal_item(item); });
}

void Session::reveal_item(const std::optional<timeline::Item>& item) {
  if (!item) {
    Q_EMIT remarked(range_ ? "It does not occur in the selected range."
                           : "It does not occur here.");
    return;
  }
  const model::Ns margin = item->end - item->start;
  reveal({{item->start - margin, item->end + margin}, item});
}

}  // namespace kernscope::viewer
