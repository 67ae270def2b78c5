// The program that `kernscope view` becomes. That command describes and checks the options.
#include <unistd.h>

#include <QApplication>
#include <QCommandLineParser>
#include <QScreen>
#include <QSettings>
#include <QTabWidget>
#include <QTimer>
#include <cstdio>
#include <mutex>

#include "base/theme.hpp"
#include "support/error.hpp"
#include "support/process.hpp"
#include "support/text.hpp"
#include "window/findings_pane.hpp"
#include "window/main_window.hpp"

namespace kernscope::viewer {
namespace {

using Options = QCommandLineParser;

constexpr QSize default_size{1600, 960};

constexpr auto no_display =
    "there is no display to open a window on. Connect with `ssh -X`, copy the file to your "
    "own machine, or add --screenshot OUT.png";

// Qt's remarks on fonts and on its run-time folder mean nothing to the user. But where it cannot
// reach a display they say why, before it aborts with advice to reinstall.
void hold_back_remarks(QtMsgType type, const QMessageLogContext& /*context*/,
                       const QString& message) {
  static std::mutex mutex;
  static QStringList remarks;
  const std::lock_guard lock(mutex);
  if (type != QtFatalMsg) {
    if (remarks.size() < 8) remarks << message;
    return;
  }
  remarks << (QGuiApplication::primaryScreen() == nullptr ? no_display : message);
  for (const QString& remark : remarks) {
    fmt::print(stderr, "kernscope: {}\n", printable(remark.toStdString()));
  }
  _exit(1);
}

// Paths are taken as the bytes that they are, which a QString may not be able to hold.
Request request_of(const Options& options, const std::vector<std::string>& words) {
  Request request{.pair = options.isSet("merge") ? Request::Pair::merged : Request::Pair::by_rank,
                  .phase = options.value("phase").toStdString(),
                  .properties = options.value("properties").toStdString()};
  for (const QString& path : options.positionalArguments()) {
    const auto word = std::ranges::find_if(
        words, [&](const std::string& one) { return QString::fromLocal8Bit(one.c_str()) == path; });
    request.paths.push_back(word != words.end() ? *word : path.toStdString());
  }
  return request;
}

void await_rest(const MainWindow& window) {
  QTimer wake;
  wake.start(10);
  // One thing that ends may start another by way of the event queue.
  for (int calm = 0; calm < 3; calm = window.is_settled() ? calm + 1 : 0) {
    QApplication::processEvents(QEventLoop::WaitForMoreEvents);
  }
}

void show_tab(const MainWindow& window, const QString& name) {
  auto* tabs = window.page().findChild<QTabWidget*>("panels");
  QStringList names;
  for (int index = 0; tabs != nullptr && index < tabs->count(); ++index) {
    names << tabs->tabText(index).toLower();
    if (names.back().startsWith(name.toLower())) return tabs->setCurrentIndex(index);
  }
  fail("there is no tab \"{}\" here{}", name.toStdString(),
       names.isEmpty() ? "" : ", only " + names.join(", ").toStdString());
}

int take_screenshot(MainWindow& window, const Options& options) {
  QString failure;
  QObject::connect(&window, &MainWindow::failed, &window,
                   [&](const QString& message) { failure = message; });
  await_rest(window);
  if (!failure.isEmpty()) fail("{}", failure.toStdString());
  for (const auto& feed : window.page().feeds()) feed->set_following(false);
  for (const TimelineView* view : window.page().views()) {
    const Session& session = view->session();
    if (session.summary() == nullptr) fail("{}", session.why_unexplained().toStdString());
  }
  if (options.isSet("finding")) {
    auto* findings = dynamic_cast<FindingsPane*>(window.page().findChild<QWidget*>("findings"));
    if (findings == nullptr || !findings->show_evidence(options.value("finding").toInt())) {
      fail("there is no finding {} here", options.value("finding").toStdString());
    }
  }
  if (options.isSet("tab")) show_tab(window, options.value("tab"));
  await_rest(window);
  save_picture(window, options.value("screenshot"));
  return 0;
}

int interact(MainWindow& window) {
  QObject::connect(&window, &MainWindow::theme_chosen,
                   [](bool dark) { QSettings().setValue("theme", dark ? "dark" : "light"); });
  return QApplication::exec();
}

int run(int argc, char** argv) {
  const std::vector<std::string> words(argv, argv + argc);
  QStringList arguments;
  for (const std::string& word : words) arguments << QString::fromLocal8Bit(word.c_str());
  Options options;
  options.addOption(QCommandLineOption("merge"));
  for (const char* name :
       {"screenshot", "size", "theme", "finding", "tab", "phase", "properties"}) {
    options.addOption({name, "", "value"});
  }
  if (!options.parse(arguments)) fail("this is started by `kernscope view`; see its --help");
  const bool wants_picture = options.isSet("screenshot");
  if (wants_picture) {
    qputenv("QT_QPA_PLATFORM", "offscreen");
    qputenv("QT_QPA_PLATFORMTHEME", "");
  } else if ((variable("DISPLAY") + variable("WAYLAND_DISPLAY") + variable("QT_QPA_PLATFORM"))
                 .empty()) {
    fail("{}", no_display);
  }

  qInstallMessageHandler(hold_back_remarks);
  int own_arguments = 1;
  QApplication application(own_arguments, argv);
  QApplication::setOrganizationName("kernscope");
  QApplication::setApplicationName("kernscope");
  dress_application();
  const QString theme_name = options.isSet("theme") ? options.value("theme")
                             : wants_picture        ? QString()
                                                    : QSettings().value("theme").toString();
  if (!theme_name.isEmpty()) set_theme(theme_name == "dark");

  int exit_code = 1;
  try {
    MainWindow window;
    const QStringList size = options.value("size").split('x');
    const QSize room = wants_picture ? default_size : window.screen()->availableSize() * 0.95;
    window.resize(size.size() == 2 ? QSize(size[0].toInt(), size[1].toInt())
                                   : default_size.boundedTo(room));
    window.open(request_of(options, words));
    window.show();
    exit_code = wants_picture ? take_screenshot(window, options) : interact(window);
  } catch (const std::exception& error) {
    fmt::print(stderr, "kernscope: {}\n", printable(error.what()));
  }
  // Work that was dropped removes its temporary files as it ends, but must not hold up the exit.
  if (!Job::await_threads(2000)) _exit(exit_code);
  return exit_code;
}

}  // namespace
}  // namespace kernscope::viewer

int main(int argc, char** argv) {
  try {
    return kernscope::viewer::run(argc, argv);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "kernscope: %s\n", error.what());
    return 1;
  }
}
