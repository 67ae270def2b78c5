#include <QAbstractButton>
#include <QAction>
#include <QDialog>
#include <QFileDialog>
#include <QLabel>
#include <QLineEdit>
#include <QMimeData>
#include <QScrollArea>
#include <QTextEdit>
#include <QTimer>
#include <filesystem>

#include "base/theme.hpp"
#include "scenes.hpp"
#include "store/sqlite.hpp"
#include "store/store.hpp"
#include "testing/command.hpp"
#include "testing/files.hpp"
#include "window/main_window.hpp"

using namespace kernscope;
using namespace kernscope::testing;

namespace {

/// A recording that a test writes bit by bit.
struct Writing {
  explicit Writing(const std::string& path) : writer(path) {}

  void commit() {
    builder.flush();
    writer.commit(builder.catalog());
  }

  store::Writer writer;
  model::Builder builder{writer};
  Machine machine{builder};
};

}  // namespace

class WindowTest : public QObject {
  Q_OBJECT

  std::unique_ptr<TemporaryFolder> folder;
  std::unique_ptr<viewer::MainWindow> window;

  std::string file_of(const char* name, const std::function<void(Machine&)>& program) const {
    std::string path = folder->write(name, "");
    Writing writing(path);
    program(writing.machine);
    writing.commit();
    return path;
  }

  void settle() { AWAIT(window->is_settled()); }

  void open(std::vector<std::string> paths) {
    window->open({std::move(paths)});
    settle();
  }

  viewer::TimelineView& view(std::size_t side = 0) const {
    return *window->page().views().at(side);
  }
  viewer::Session& session() const { return view().session(); }

  void press(int key, Qt::KeyboardModifiers modifiers = {}) {
    QTest::keyClick(window->windowHandle(), static_cast<Qt::Key>(key), modifiers);
    settle();
  }

  QString text_of(const char* pane) const {
    const auto* widget = window->page().findChild<QWidget*>(pane);
    if (widget == nullptr) return message();
    QStringList texts;
    for (const QLabel* label : widget->findChildren<QLabel*>()) {
      if (label->isVisible()) texts << label->text();
    }
    return texts.join('\n');
  }

  QString message() const {
    const auto* label = window->findChild<QLabel*>("message");
    return label->isVisible() ? label->text() : QString();
  }

  void click(const char* name) {
    QTest::mouseClick(window->page().findChild<QAbstractButton*>(name), Qt::LeftButton);
    settle();
  }

  Outcome view_command(std::vector<std::string> words,
                       std::vector<std::string> environment = {}) const {
    words.insert(words.begin(), {built_file("bin/kernscope"), "view"});
    environment.insert(environment.begin(), {"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"});
    return run({words, environment, folder->path()});
  }

  QImage picture(const char* name) const {
    return QImage(QString::fromStdString(folder->file(name)));
  }

 private Q_SLOTS:
  void initTestCase() { viewer::dress_application(); }

  void init() {
    folder = std::make_unique<TemporaryFolder>();
    window = std::make_unique<viewer::MainWindow>();
    window->resize(1500, 900);
    window->show();
    window->activateWindow();
    QVERIFY(QTest::qWaitForWindowActive(window.get()));
  }

  void cleanup() {
    window.reset();
    viewer::set_theme(false);
  }

  void findings_come_first_and_lead_to_their_evidence() {
    open({file_of("loop.kscope", idle_loop)});
    // 199 gaps of 74 us between 200 kernels of 26 us.
    QVERIFY2(text_of("findings").startsWith("The GPU is idle 74% of the time."),
             qPrintable(text_of("findings")));
    click("finding 1");
    QVERIFY(length_shown(view()) < 20 * period && length_shown(view()) > period / 2);
    QVERIFY(shown(view()).start > loop_start - period);
    QVERIFY(session().selection());
    QVERIFY(window->page().findChild<QTextEdit*>("details")->toPlainText().contains("app.cu:1"));
  }

  void a_wrong_timer_heads_the_window() {
    open({file_of("timer.kscope", wrong_timer)});
    QVERIFY(text_of("findings").startsWith("Your timer is wrong."));
    click("finding 1");
    QCOMPARE(session().selection().value().row, row_of(view(), RowKind::stopwatches));
    const model::Window work = session().details().work.value();
    QVERIFY(shown(view()).start <= work.start && work.end <= shown(view()).end);
  }

  void a_long_name_does_not_widen_the_findings() {
    const std::string name(300, 'k');
    open({file_of("long.kscope",
                  [&](Machine& machine) { machine.file = name.c_str(), wrong_timer(machine); })});
    const auto* pane = window->page().findChild<QScrollArea*>("findings");
    QVERIFY(text_of("findings").contains("kkkk"));
    QCOMPARE(pane->widget()->width(), pane->viewport()->width());
  }

  void the_road_network_bfs_explains_itself() {
    const std::string trace = shared_file("traces/nsys/bfs-road-usa-rtx4090.sqlite.gz");
    if (!exists(trace)) QSKIP("the real traces are not there");
    open({trace});
    const QString text = text_of("findings");
    QVERIFY(text.startsWith("The GPU is idle 71% of the time.") && text.contains("1. Launch less"));
    QVERIFY(length_shown(view()) < 700 * ms);
  }

  void keys_search_step_frame_and_clear() {
    open({file_of("loop.kscope", idle_loop)});
    QVERIFY(view().hasFocus());
    const model::Window first = shown(view());
    press(Qt::Key_F, Qt::ControlModifier);
    QTest::keyClicks(QApplication::focusWidget(), "rare");
    press(Qt::Key_Return);
    QCOMPARE(session().selection().value().start, loop_start + 20 * period + 4 * us);
    press(Qt::Key_N);
    press(Qt::Key_Return);
    press(Qt::Key_Return, Qt::ShiftModifier);
    QCOMPARE(session().selection()->start, loop_start + 70 * period + 4 * us);
    press(Qt::Key_Period);
    QCOMPARE(session().selection()->start, loop_start + 71 * period + 4 * us);
    press(Qt::Key_F);
    QVERIFY(length_shown(view()) < period);
    press(Qt::Key_Escape);
    QVERIFY(!session().selection() && view().canvas().matches);
    press(Qt::Key_Escape);
    QVERIFY(!view().canvas().matches);
    press(Qt::Key_0);
    QVERIFY(shown(view()).start <= 0);
    press(Qt::Key_Left, Qt::AltModifier);
    QVERIFY(length_shown(view()) < period);
    press(Qt::Key_G);
    QVERIFY(shown(view()) == first);
    press(Qt::Key_C);
    QVERIFY(view().canvas().shows_critical_path);
  }

  void the_command_list_runs_what_is_typed() {
    press(Qt::Key_Question);
    auto* list = window->findChild<QDialog*>("commands");
    QVERIFY(list != nullptr);
    QTest::keyClicks(list->findChild<QLineEdit*>(), "drk thm");
    QTest::keyClick(list->findChild<QLineEdit*>(), Qt::Key_Return);
    AWAIT(viewer::theme().is_dark);
  }

  void files_open_by_drop_by_dialog_and_as_the_example() {
    QMimeData data;
    data.setUrls({QUrl::fromLocalFile(QString::fromStdString(file_of("a b.kscope", idle_loop)))});
    QDragEnterEvent enter({50, 50}, Qt::CopyAction, &data, Qt::LeftButton, {});
    QDropEvent drop({50, 50}, Qt::CopyAction, &data, Qt::LeftButton, {});
    click("See an example");
    QVERIFY(text_of("findings").contains("simulated GPU"));
    QCoreApplication::sendEvent(window.get(), &enter);
    QCoreApplication::sendEvent(window.get(), &drop);
    settle();
    QCOMPARE(window->windowTitle(), "a b.kscope - kernscope");

    const QString other = QString::fromStdString(file_of("timer.kscope", wrong_timer));
    QTimer poll;
    poll.start(10);
    poll.callOnTimeout([&] {
      if (QApplication::activeModalWidget() == nullptr) return;
      poll.stop();
      auto* name = QApplication::activeModalWidget()->findChild<QLineEdit*>("fileNameEdit");
      name->setText(other);
      QTest::keyClick(name, Qt::Key_Return);
    });
    press(Qt::Key_O, Qt::ControlModifier);
    poll.stop();
    QCOMPARE(window->windowTitle(), "timer.kscope - kernscope");
  }

  void a_bad_file_gets_a_message_and_the_window_stays_usable() {
    const std::string good = file_of("loop.kscope", idle_loop),
                      cut = file_of("cut.kscope", idle_loop);
    std::filesystem::resize_file(cut, std::filesystem::file_size(cut) / 2);
    open({good});
    for (const std::string& bad :
         {folder->write("<i>notes.txt", "no trace"), folder->write("empty", ""),
          folder->file("absent"), cut, folder->path()}) {
      open({bad});
      QVERIFY2(message().contains(QString::fromStdString(bad)), qPrintable(message()));
      QCOMPARE(window->windowTitle(), "loop.kscope - kernscope");
    }
    press(Qt::Key_Escape);
    QVERIFY(message().isEmpty());
    click("finding 1");
    QVERIFY(session().selection());
  }

  // The zoom levels are sound, so it shows only once the events themselves are read.
  void damage_among_the_events_is_told() {
    const std::string path = file_of("long.kscope", [](Machine& machine) {
      repeat(20'000, [&] { machine.launch(5 * us), machine.sync(); });
    });
    store::Database(path, store::Database::Access::write)
        .execute("UPDATE _events SET label = 9999 WHERE rowid BETWEEN 20000 AND 40000");
    open({path});
    QCOMPARE(window->page().views().size(), 1U);
    QVERIFY2(text_of("findings").contains("damaged"), qPrintable(text_of("findings")));
    turn_wheel(view(), view().rect().center(), 25);
    settle();
    QTest::mouseClick(&view(), Qt::LeftButton, {},
                      point_of(view(), RowKind::calls, shown(view()).start + 10));
    QVERIFY(!session().selection());
  }

  void an_export_outlasts_the_page_that_it_is_of() {
    open({file_of("loop.kscope", idle_loop)});
    const QSize size = view().size();
    press(Qt::Key_E, Qt::ControlModifier);
    const QPointer<QWidget> old_page = &window->page();
    open({file_of("timer.kscope", wrong_timer)});
    AWAIT(old_page.isNull());
    auto* name = window->findChild<QLineEdit*>("fileNameEdit");
    name->setText(QString::fromStdString(folder->file("shot")));
    QTest::keyClick(name, Qt::Key_Return);
    QCOMPARE(picture("shot.png").size(), size);
  }

  void escape_cancels_reading() {
    window->open({{file_of("loop.kscope", idle_loop)}});
    // Straight to the command, as delivering a key would let the file arrive first.
    for (QAction* command : window->findChildren<QAction*>()) {
      if (command->shortcut() == QKeySequence(Qt::Key_Escape)) command->trigger();
    }
    QVERIFY(viewer::Job::await_threads(60'000));
    settle();
    QCoreApplication::processEvents();
    QVERIFY(window->page().views().empty() && message().isEmpty());
  }

  void a_recording_is_followed_while_it_is_written() {
    const std::string path = folder->write("live.kscope", "");
    Writing writing(path);
    writing.builder.catalog().run.finished = false;
    const auto add_kernels = [&] {
      repeat(100, [&] { writing.machine.launch(50 * us), writing.machine.sync(); });
      writing.commit();
    };
    add_kernels();
    open({path});
    QCOMPARE(session().summary()->totals.kernels, 100);
    add_kernels();
    AWAIT(session().summary()->totals.kernels == 200);
    QVERIFY(shown(view()).end >= writing.machine.now);

    view().go_to({writing.machine.now - ms, writing.machine.now});
    settle();
    const Ns length = length_shown(view());
    writing.builder.catalog().run.finished = true;
    add_kernels();
    AWAIT(session().summary()->totals.kernels == 300);
    QVERIFY(shown(view()).end >= writing.machine.now && length_shown(view()) == length);
    QVERIFY(!window->page().feeds().front()->is_growing());
  }

  void two_recordings_stand_side_by_side_at_one_scale() {
    const auto loop_of = [](Ns kernel) {
      return [kernel](Machine& machine) {
        repeat(100, [&] { machine.launch(kernel), machine.sync(); });
      };
    };
    open({file_of("before.kscope", loop_of(400 * us)), file_of("after.kscope", loop_of(100 * us))});
    QCOMPARE(window->page().views().size(), 2U);
    QCOMPARE(length_shown(view(1)), length_shown(view(0)));
    QVERIFY(length_shown(view(1)) > 40 * ms);
    QVERIFY(std::ranges::any_of(window->page().findChildren<QLabel*>(), [](const QLabel* label) {
      return label->text().contains("faster", Qt::CaseInsensitive);
    }));
    turn_wheel(view(1), view(1).rect().center(), 8);
    settle();
    QVERIFY(length_shown(view(0)) < 10 * ms);
    QCOMPARE(length_shown(view(1)), length_shown(view(0)));
  }

  void two_ranks_are_one_run() {
    const auto rank = [](int number) {
      return [number](Machine& machine) {
        machine.scene.catalog.processes[0].rank = number, idle_loop(machine);
      };
    };
    open({file_of("r0.kscope", rank(0)), file_of("r1.kscope", rank(1))});
    QCOMPARE(window->page().views().size(), 1U);
    QCOMPARE(session().summary()->totals.kernels, 2 * iterations);
  }

  void a_program_is_recorded_from_the_window() {
    const QByteArray path = qgetenv("PATH");
    qputenv("PATH", QByteArray::fromStdString(built_file("bin")) + ':' + path);
    click("Record a program…");
    const QList<QLineEdit*> fields =
        window->findChild<QDialog*>("record")->findChildren<QLineEdit*>();
    fields[1]->setText(QString::fromStdString(folder->path()));
    QTest::keyClicks(fields[0], "touch 'a $b'");
    QTest::keyClick(fields[0], Qt::Key_Return);
    AWAIT(window->windowTitle().startsWith("touch-"));
    qputenv("PATH", path);
    QVERIFY(exists(folder->file("a $b")));
  }

  void a_screenshot_needs_no_display_and_no_font() {
    const std::string file = file_of("loop.kscope", idle_loop);
    const std::string no_fonts = "FONTCONFIG_FILE=" + folder->write("fonts.conf", "<fontconfig/>");
    QCOMPARE(
        view_command({"--screenshot", "a.png", "--size", "1000x700", file}, {no_fonts}).exit_code,
        0);
    QCOMPARE(picture("a.png").width(), 1000);
    // Names that differ only in a digit have one colour, so boxes would make these two alike.
    for (const char* name : {"k1", "k7"}) {
      const std::string named = file_of(name, [&](Machine& machine) { machine.launch(ms, name); });
      QCOMPARE(
          view_command({"--screenshot", name + std::string(".png"), named}, {no_fonts}).exit_code,
          0);
    }
    QVERIFY(picture("k1.png") != picture("k7.png"));
    QCOMPARE(view_command({"--screenshot", "twice.png", "--size", "1000x700", file},
                          {"QT_SCALE_FACTOR=2"})
                 .exit_code,
             0);
    QCOMPARE(picture("twice.png").width(), 2000);
  }

  void the_command_says_what_is_wrong() {
    const std::string file = file_of("loop.kscope", idle_loop);
    folder->write("kept.png", "mine");
    const std::pair<std::vector<std::string>, const char*> cases[] = {
        {{file}, "no display"},
        {{"--screenshot", "kept.png", file}, "kept.png"},
        {{"--screenshot", "b.png", folder->write("empty", "")}, "the file is empty"},
        {{"--screenshot", "b.png", "--finding", "9", file}, "no finding 9"},
        {{"--screenshot", "b.png", "--tab", "none", file}, "kernels"}};
    for (const auto& [words, complaint] : cases) {
      const Outcome outcome = view_command(words);
      QVERIFY2(outcome.exit_code == 1 && outcome.err.find(complaint) != std::string::npos,
               outcome.err.c_str());
    }
    QVERIFY(!exists(folder->file("b.png")) &&
            std::filesystem::file_size(folder->file("kept.png")) == 4);

    std::filesystem::copy_file(built_file("bin/kernscope"), folder->file("kernscope"));
    const Outcome alone =
        run({{folder->file("kernscope"), "view", file}, {"PATH=" + folder->path()}});
    QVERIFY2(alone.err.find("tarball") != std::string::npos, alone.err.c_str());
  }
};

QTEST_MAIN(WindowTest)
#include "window_test.moc"
