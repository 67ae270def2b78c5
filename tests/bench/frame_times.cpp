// Opens a recording in the real window, at full HD, and prints a name and a figure on each line.

#include <fmt/core.h>

#include <QApplication>
#include <QElapsedTimer>
#include <QTimer>

#include "base/theme.hpp"
#include "tour.hpp"
#include "window/main_window.hpp"

namespace kernscope::testing {
namespace {

double milliseconds(const QElapsedTimer& timer) {
  return static_cast<double>(timer.nsecsElapsed()) / 1e6;
}

void await(const std::function<bool()>& is_done) {
  QTimer wake;
  wake.start(1);
  while (!is_done()) QApplication::processEvents(QEventLoop::WaitForMoreEvents);
}

// 60 frames a second, each drawn and sent to the X server. No cache holds them beforehand.
void time_tour(viewer::TimelineView& view, const char* name) {
  std::vector<double> times;
  int coarse = 0;
  for (const model::Window window : tour_of(view.session().timeline()->working_stretch())) {
    view.place(window, 0);
    QElapsedTimer timer;
    timer.start();
    view.repaint();
    times.push_back(milliseconds(timer));
    coarse += view.is_exact() ? 0 : 1;
    await([&] { return timer.hasExpired(16); });
  }
  std::ranges::sort(times);
  fmt::print("{0}_median_ms {1}\n{0}_p95_ms {2}\n{0}_coarse_frames {3}\n", name,
             times[times.size() / 2], times[times.size() * 95 / 100], coarse);
}

void time_window(const std::string& path, const QElapsedTimer& since_start) {
  viewer::dress_application();
  viewer::MainWindow window;
  QObject::connect(&window, &viewer::MainWindow::failed,
                   [](const QString& why) { qFatal("%s", qPrintable(why)); });
  window.resize(1920, 1080);
  window.open({{path}});
  window.show();
  await([&] { return !window.page().views().empty() && window.page().views()[0]->is_exact(); });
  fmt::print("first_picture_ms {}\n", milliseconds(since_start));

  // The timeline gets the whole window.
  for (const char* name : {"findings", "details", "panels"})
    window.findChild<QWidget*>(name)->hide();
  QApplication::processEvents();
  viewer::TimelineView& view = *window.page().views()[0];
  if (view.session().summary() == nullptr) time_tour(view, "early_frame");
  await([&] { return window.is_settled(); });
  fmt::print("findings_ms {}\n", milliseconds(since_start));
  time_tour(view, "frame");
}

}  // namespace
}  // namespace kernscope::testing

int main(int argc, char** argv) {
  QElapsedTimer since_start;
  since_start.start();
  const QApplication application(argc, argv);
  if (argc != 2) qFatal("usage: frame_times FILE");
  try {
    kernscope::testing::time_window(argv[1], since_start);
  } catch (const std::exception& error) {
    qFatal("%s", error.what());
  }
}
