#include "window/feed.hpp"

#include <QDateTime>
#include <QFileInfo>

#include "base/text.hpp"

namespace kernscope::viewer {

Feed::Feed(Session& session, Source source, Activity& activity)
    : session_(session), source_(std::move(source)) {
  session.set_timeline(std::exchange(source_.timeline, nullptr));
  connect(&job_, &Job::failed, this, [this](const QString& message) {
    session_.set_why_unexplained("It cannot be analysed: " + message);
    Q_EMIT session_.remarked(message);
  });
  job_.start(
      [plain = session.timeline()](const Progress& progress) {
        return timeline::explained_timeline(*plain, progress);
      },
      [this](auto explained) { session_.set_timeline(std::move(explained)); });
  activity.track(job_, "Analysing", [this] {
    poll_.stop();
    session_.set_why_unexplained("The analysis was cancelled. F5 starts it again.");
  });
  poll_.setInterval(500);
  connect(&poll_, &QTimer::timeout, this, &Feed::look_for_news);
  set_following(true);
}

bool Feed::is_growing() const {
  return !session_.timeline()->recording().catalog().run.finished;
}

void Feed::set_following(bool follows) {
  follows&& is_growing() ? poll_.start() : poll_.stop();
}

std::vector<qint64> Feed::stamps() const {
  std::vector<qint64> stamps;
  for (const std::string& path : source_.paths) {
    const QFileInfo file(QString::fromStdString(path));
    stamps.insert(stamps.end(), {file.size(), file.lastModified().toMSecsSinceEpoch()});
  }
  return stamps;
}

void Feed::look_for_news() {
  if (!is_growing()) return poll_.stop();
  if (job_.is_running()) return;
  if (const auto now = stamps(); std::exchange(stamps_, now) == now) return;
  job_.start(
      [paths = source_.paths](const Progress& progress) {
        return timeline::explained_timeline(*open_source(paths, progress).timeline, progress);
      },
      [this](auto explained) {
        session_.set_timeline(std::move(explained));
        // A rest, so that a long analysis leaves the recorder its share of the machine.
        if (poll_.isActive()) poll_.start();
      });
}

}  // namespace kernscope::viewer
