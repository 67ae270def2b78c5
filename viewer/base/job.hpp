#pragma once

#include <QObject>
#include <functional>
#include <memory>

#include "support/progress.hpp"

namespace kernscope::viewer {

/// Runs one piece of work at a time in the background. A new start, `cancel` or the destructor
/// drops the one before: its `Progress` then throws, and its result is never delivered.
class Job : public QObject {
  Q_OBJECT

 public:
  using QObject::QObject;
  ~Job() override;

  /// `work(progress)` runs on another thread, so it must own all that it uses. `done(result)` runs
  /// on this one.
  template <typename Work, typename Done>
  void start(Work work, Done done) {
    run([work = std::move(work), done = std::move(done)](const Progress& progress) -> Delivery {
      auto result = std::make_shared<decltype(work(progress))>(work(progress));
      return [result, done] { done(std::move(*result)); };
    });
  }

  void cancel();
  bool is_running() const { return cancelled_ != nullptr; }
  double share_done() const { return share_done_; }

  /// Whether any job of the program has yet to deliver.
  static bool any_is_running();

  /// Whether every thread, those of dropped work too, has ended within this time.
  static bool await_threads(int milliseconds);

 Q_SIGNALS:
  void progressed(double share);
  void failed(const QString& message);

 private:
  using Delivery = std::function<void()>;

  void run(std::function<Delivery(const Progress&)> work);

  std::shared_ptr<std::atomic<bool>> cancelled_;
  double share_done_ = 0;
};

}  // namespace kernscope::viewer
