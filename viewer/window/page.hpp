// What fills the window.
#pragma once

#include <QWidget>
#include <functional>

#include "tracks/timeline_view.hpp"
#include "window/feed.hpp"

namespace kernscope::viewer {

class Page : public QWidget {
 public:
  /// Its widgets go first, since they refer to the sessions.
  ~Page() override;

  const std::vector<TimelineView*>& views() const { return views_; }
  const std::vector<std::unique_ptr<Feed>>& feeds() const { return feeds_; }

  /// Its timeline is the last of `views`, and is yet to be put into a layout.
  Session& add_source(Source source, Activity& activity);

 private:
  std::vector<std::unique_ptr<Session>> sessions_;
  std::vector<std::unique_ptr<Feed>> feeds_;
  std::vector<TimelineView*> views_;
};

struct StartChoices {
  std::function<void()> open, record, example;
};

Page* start_page(const StartChoices& choices);
Page* recording_page(Source source, Activity& activity);
Page* comparison_page(Source before, Source after, const std::string& phase, Activity& activity);
Page* study_page(std::shared_ptr<const sweep::Outcome> study);

}  // namespace kernscope::viewer
