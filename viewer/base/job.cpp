#include "base/job.hpp"

#include <QCoreApplication>
#include <QElapsedTimer>
#include <QThreadPool>

#include "base/text.hpp"

namespace kernscope::viewer {
namespace {

// Not a std::exception, so that no handler of errors on the way takes it for one.
struct Cancelled {};

constexpr int progress_interval_ms = 50;
int running_jobs = 0;

// Qt paints with the global pool, which must not fill up with long jobs.
QThreadPool& pool() {
  static QThreadPool* const threads = [] {
    auto* made = new QThreadPool;
    made->setMaxThreadCount(16);
    return made;
  }();
  return *threads;
}

}  // namespace

Job::~Job() {
  cancel();
}

void Job::cancel() {
  if (!cancelled_) return;
  *std::exchange(cancelled_, nullptr) = true;
  --running_jobs;
}

bool Job::any_is_running() {
  return running_jobs > 0;
}

bool Job::await_threads(int milliseconds) {
  return pool().waitForDone(milliseconds);
}

void Job::run(std::function<Delivery(const Progress&)> work) {
  cancel();
  cancelled_ = std::make_shared<std::atomic<bool>>(false);
  share_done_ = 0;
  ++running_jobs;
  // The flag is set and then read on the main thread, so a job that is gone is never touched.
  const auto post = [cancelled = cancelled_](Delivery delivery) {
    QMetaObject::invokeMethod(QCoreApplication::instance(),
                              [cancelled, delivery = std::move(delivery)] {
                                if (!*cancelled) delivery();
                              });
  };
  pool().start([this, post, cancelled = cancelled_, work = std::move(work)] {
    QElapsedTimer since_report;
    since_report.start();
    Delivery delivery;
    try {
      delivery = work([&](double share) {
        if (*cancelled) throw Cancelled();
        if (!since_report.hasExpired(progress_interval_ms)) return;
        since_report.start();
        post([this, share] { Q_EMIT progressed(share_done_ = share); });
      });
    } catch (const Cancelled&) {
      return;
    } catch (const std::bad_alloc&) {
      delivery = [this] { Q_EMIT failed("There is not enough memory."); };
    } catch (const std::exception& error) {
      delivery = [this, message = plain(error.what())] { Q_EMIT failed(message); };
    }
    post([this, delivery = std::move(delivery)] {
      cancel();
      delivery();
    });
  });
}

}  // namespace kernscope::viewer
