#pragma once

#include <QTimer>

#include "base/session.hpp"
#include "window/activity.hpp"
#include "window/opening.hpp"

namespace kernscope::viewer {

/// Keeps a session supplied: with the plain timeline at once, the explained one when that is ready,
/// and newer ones while the recording is being written.
class Feed : public QObject {
 public:
  Feed(Session& session, Source source, Activity& activity);

  const Source& source() const { return source_; }
  bool is_growing() const;
  void set_following(bool follows);

 private:
  std::vector<qint64> stamps() const;
  void look_for_news();

  Session& session_;
  Source source_;
  Job job_;
  QTimer poll_;
  std::vector<qint64> stamps_;  // Sizes and times of the files when they were last read.
};

}  // namespace kernscope::viewer
