#include "panels/panels.hpp"

#include <QAbstractItemModelTester>
#include <QApplication>
#include <QClipboard>
#include <QComboBox>
#include <QFile>
#include <QHeaderView>
#include <QLineEdit>
#include <QMenu>
#include <QTabWidget>
#include <QTest>
#include <QTextDocument>
#include <QToolButton>
#include <QToolTip>

#include "../unit/explain/machine.hpp"
#include "base/theme.hpp"
#include "compare/comparison.hpp"
#include "contrast_views/study_charts.hpp"
#include "contrast_views/views.hpp"
#include "panels/histogram_chart.hpp"
#include "panels/iteration_chart.hpp"
#include "panels/iteration_layers.hpp"
#include "panels/table_view.hpp"
#include "panels/widgets.hpp"
#include "testing/files.hpp"

namespace kernscope::viewer {
namespace {

using model::Ns;
using model::Window;
using testing::Machine;
using testing::ms;
using testing::us;
using Program = std::function<void(Machine&)>;

// Level n takes 4 + 100 n + 10 us, and then 6 us in the program's own code. The first starts at
// 1 ms, the second at 1.12 ms, the third at 1.34 ms and the fourth at 1.66 ms.
void search(Machine& machine) {
  for (Ns level = 1; level <= 6; ++level) {
    machine.range("level", [&] {
      machine.note("frontier", static_cast<double>(level * level));
      machine.launch(level * 100 * us, "advance", level);
      machine.launch(10 * us, "filter");
      machine.sync();
    });
    machine.host(6 * us);
  }
}

// The timer and the phase stop after the launch call, of 4 us. The kernel takes 2 ms more.
void hasty(Machine& machine) {
  machine.clock(41);
  machine.range("step", [&] {
    machine.host(1);
    machine.range("forward", [&] { machine.launch(2 * ms); });
  });
  machine.clock(43);
  machine.sync();
}

std::shared_ptr<const timeline::Timeline> plain_of(const Program& program) {
  return timeline::plain_timeline(
      std::make_shared<model::Recording>(model::scratch_recording([&](model::Builder& builder) {
        Machine machine(builder);
        program(machine);
      })));
}

void settle() {
  QCoreApplication::processEvents();
  QTRY_VERIFY_WITH_TIMEOUT(!Job::any_is_running(), 120'000);
}

void display(QWidget& widget) {
  for (auto* view : widget.findChildren<QTableView*>()) {
    new QAbstractItemModelTester(view->model(), view);
  }
  widget.resize(1100, 400);
  widget.show();
  QVERIFY(QTest::qWaitForWindowExposed(&widget, 60'000));
  settle();
}

template <typename Widget>
Widget& child(QWidget& parent) {
  for (QWidget* widget : parent.findChildren<QWidget*>()) {
    if (auto* found = dynamic_cast<Widget*>(widget); found && found->isVisible()) return *found;
  }
  qFatal("no %s is visible", typeid(Widget).name());
}

QStringList column(const QTableView& view, const QString& title = {}) {
  const QAbstractItemModel& model = *view.model();
  int at = 0;
  while (!title.isEmpty() && at < 99 && model.headerData(at, Qt::Horizontal) != title) ++at;
  QStringList cells;
  for (int row = 0; row < model.rowCount(); ++row) cells += model.index(row, at).data().toString();
  return cells;
}

void click(QWidget& widget, QPoint point) {
  QTest::mouseClick(&widget, Qt::LeftButton, {}, point);
  settle();
}

void click_row(QTableView& view, int row) {
  click(*view.viewport(), view.visualRect(view.model()->index(row, 1)).center());
}

void click_header(QTableView& view, int section) {
  click(*view.horizontalHeader()->viewport(), {view.columnViewportPosition(section) + 20, 5});
}

QString text_of_tip(const QString& tip) {
  QTextDocument document;
  document.setHtml(tip);
  return document.toPlainText();
}

QString tip_at(QWidget& widget, QPoint point) {
  QHelpEvent event(QEvent::ToolTip, point, widget.mapToGlobal(point));
  QCoreApplication::sendEvent(&widget, &event);
  return text_of_tip(QToolTip::text());
}

QString labels_of(const QWidget& widget) {
  QStringList texts;
  for (const QLabel* label : widget.findChildren<QLabel*>()) texts += label->text();
  return texts.join('\n');
}

struct Opened : Session {
  explicit Opened(const Program& program) {
    set_timeline(timeline::explained_timeline(*plain_of(program)));
    connect(this, &Session::revealed, [this](const timeline::Place& to) { place = to; });
  }

  Window item() const { return place.item ? Window{place.item->start, place.item->end} : Window{}; }
  Ns item_length() const { return item().end - item().start; }

  timeline::Place place;
};

struct Desk {
  Desk(const Program& program, const QString& title) : session(program) {
    for (const Panel& panel : breakdown_panels(session)) tabs.addTab(panel.widget, panel.title);
    turn_to(title);
    display(tabs);
  }

  void turn_to(const QString& title) {
    for (int tab = 0; tab < tabs.count(); ++tab) {
      if (tabs.tabText(tab) == title) tabs.setCurrentIndex(tab);
    }
    settle();
  }
  void select(Window range) {
    session.set_range(range);
    settle();
  }
  TableView& table() { return child<TableView>(tabs); }

  Opened session;
  QTabWidget tabs;
};

// `fast` is 0.5, 2 and 4 times as fast as `slow`, on inputs of 10, 40 and 80 edges.
std::shared_ptr<sweep::Outcome> simulated_study() {
  sweep::Study study{"study", {.variants = {"slow", "fast"}, .inputs = {"<b>a", "b", "c"}}};
  const Ns times[] = {8 * ms, 2 * ms, ms};
  const double edges[] = {10, 40, 80};
  for (std::size_t run = 0; run < 18; ++run) {
    const std::size_t input = run / 6, variant = run % 2;
    study.results.push_back({input, variant, run % 6 / 2, "", variant == 0 ? 4 * ms : times[input],
                             "A100", true, sweep::Properties{{"edges", edges[input]}, {"age", 3}}});
  }
  return std::make_shared<sweep::Outcome>(sweep::evaluate({&study, 1}, {}, 0.05));
}

}  // namespace

class PanelsTest : public QObject {
  Q_OBJECT

 private Q_SLOTS:
  void initTestCase() { dress_application(); }
  void cleanupTestCase() { QVERIFY(Job::await_threads(60'000)); }

  void tables_follow_the_range_while_visible() {
    Desk desk(search, "Kernels");
    TableView& kernels = desk.table();
    QCOMPARE(column(kernels), QStringList({"advance", "filter"}));
    QCOMPARE(column(kernels, "Total"), QStringList({"2.10 ms", "60.0 us"}));
    QCOMPARE(column(kernels, "Median"), QStringList({"350 us", "10.0 us"}));
    desk.select({1120 * us, 1660 * us});
    QCOMPARE(column(kernels, "Total"), QStringList({"500 us", "20.0 us"}));
    QCOMPARE(child<HistogramChart>(desk.tabs).histogram().median, 250 * us);
    desk.turn_to("Phases");
    QCOMPARE(column(desk.table(), "Host"), QStringList({"", "528 us"}));
    desk.turn_to("Calls");
    QCOMPARE(column(desk.table(), "Count"), QStringList({"2", "4"}));

    desk.select({1119 * us, 1120 * us});
    QCOMPARE(desk.table().why_empty(), "No CUDA call starts in the selected range.");
    QCOMPARE(column(kernels).size(), 2);
    desk.turn_to("Kernels");
    QCOMPARE(kernels.why_empty(), "No GPU work starts in the selected range.");
    desk.session.set_timeline(plain_of(search));
    QCOMPARE(kernels.why_empty(), desk.session.why_unexplained());
  }

  void sorts_by_amount_filters_and_keeps_its_row() {
    Desk desk(search, "Kernels");
    TableView& table = desk.table();
    click_row(table, 1);
    click_header(table, 2);
    QCOMPARE(column(table, "Total"), QStringList({"2.10 ms", "60.0 us"}));
    click_header(table, 2);
    QCOMPARE(column(table), QStringList({"filter", "advance"}));
    QCOMPARE(table.currentIndex().row(), 0);
    QCOMPARE(child<HistogramChart>(desk.tabs).histogram().median, 10 * us);
    QTest::keyClicks(&child<QLineEdit>(desk.tabs), "DVA");
    QCOMPARE(column(table), QStringList({"advance"}));
    QTest::keyClicks(&child<QLineEdit>(desk.tabs), "x");
    QCOMPARE(table.why_empty(), "No name holds “DVAx”.");
  }

  void clicks_lead_to_the_timeline() {
    Desk desk(search, "Kernels");
    click_row(desk.table(), 0);
    QCOMPARE(desk.session.item_length(), 600 * us);
    auto& histogram = child<HistogramChart>(desk.tabs);
    click(histogram, histogram.bar_area(0).center());
    QCOMPARE(desk.session.item(), (Window{1004 * us, 1104 * us}));
    QTest::keyClick(&desk.table(), Qt::Key_Down);
    QTest::keyClick(&desk.table(), Qt::Key_Return);
    settle();
    QCOMPARE(desk.session.item_length(), 10 * us);
    desk.select({1120 * us, 1660 * us});
    desk.turn_to("Phases");
    click_row(desk.table(), 1);
    QCOMPARE(desk.session.item(), (Window{1340 * us, 1654 * us}));
  }

  void a_wrong_timer_and_a_misleading_phase_stand_out() {
    Desk desk(hasty, "Phases");
    TableView& table = desk.table();
    QCOMPARE(column(table),
             QStringList({"Your timers", "app.cu:41-43", "Phases", "step", "forward"}));
    QCOMPARE(column(table, "Host"), QStringList({"", "4.00 us", "", "4.00 us", "4.00 us"}));
    QCOMPARE(column(table, "Synchronized"), QStringList({"", "2.00 ms", "", "2.00 ms", "2.00 ms"}));
    const QStringList verdicts = column(table, "Verdict, or stages");
    QCOMPARE(verdicts[1], "stopped too early: 501x too little");
    QCOMPARE(verdicts[4], "host time is 501x too little");
    click_row(table, 1);
    QCOMPARE(desk.session.item().start, ms);
    QVERIFY(desk.session.place.window.end > 3004 * us);

    click_row(table, 3);
    QTest::keyClick(&table, Qt::Key_Left);
    QCOMPARE(column(table).back(), "step");
    QTest::keyClicks(&child<QLineEdit>(desk.tabs), "forw");
    QCOMPARE(column(table), QStringList({"Phases", "step", "forward"}));
  }

  void a_timer_is_judged_by_its_readings_in_the_range() {
    Desk desk(
        [](Machine& machine) {
          for (const Ns time : {10 * us, 10 * us, 2 * ms}) {
            machine.clock(41), machine.launch(time), machine.clock(43), machine.sync();
            machine.host(ms);
          }
        },
        "Phases");
    QVERIFY(column(desk.table(), "Verdict, or stages").at(1).startsWith("stopped too early"));
    desk.select({0, 3 * ms});
    QCOMPARE(column(desk.table(), "Synchronized"), QStringList({"", "28.0 us"}));
    QCOMPARE(column(desk.table(), "Verdict, or stages").at(1), "sound");
    desk.select({0, ms});
    QCOMPARE(desk.table().why_empty(), "No phase or timer starts in the selected range.");
  }

  void a_stage_unfolds_into_its_kernels() {
    Desk desk(
        [](Machine& machine) {
          machine.launch(300 * us, "ncclAllReduce");
          machine.launch(500 * us, "ncclBroadcast");
          machine.copy(model::Direction::host_to_device, 1000, 200 * us);
        },
        "Stages");
    QCOMPARE(column(desk.table(), "Share"), QStringList({"80%", "20%"}));
    QCOMPARE(child<HistogramChart>(desk.tabs).histogram().median, 400 * us);
    click(*desk.table().viewport(), {10, 10});
    QCOMPARE(column(desk.table()),
             QStringList({"communication", "ncclBroadcast", "ncclAllReduce", "transfer"}));
    click_row(desk.table(), 3);
    QCOMPARE(desk.session.item_length(), 200 * us);
  }

  void names_stay_text() {
    const char* name = "=1+<b>x</b>|\t\"y\"";
    Desk desk([&](Machine& machine) { machine.call(name, machine.now + 5 * us); }, "Calls");
    TableView& table = desk.table();
    const QString tip = table.model()->index(0, 0).data(Qt::ToolTipRole).toString();
    QVERIFY(text_of_tip(tip).startsWith(R"(=1+<b>x</b>|\x09"y")"));
    QTest::keyClick(&table, Qt::Key_C, Qt::ControlModifier);
    QCOMPARE(QGuiApplication::clipboard()->text(),
             "CUDA call\tCount\tTotal\tShare\tMean\tMax\n"
             "\"'=1+<b>x</b>|\\x09\"\"y\"\"\"\t1\t5.00 us\t100%\t5.00 us\t5.00 us\n");
    QContextMenuEvent event(QContextMenuEvent::Mouse, {10, 10}, table.mapToGlobal(QPoint(10, 10)));
    QCoreApplication::sendEvent(table.viewport(), &event);
    auto& menu = child<QMenu>(table);
    click(menu, menu.actionGeometry(menu.actions().at(1)).center());
    QCOMPARE(QGuiApplication::clipboard()->text().split('\n').at(2),
             R"(| =1+\<b\>x\</b\>\|\\x09"y" | 1 | 5.00 us | 100% | 5.00 us | 5.00 us |)");
  }

  void iterations_stack_up_and_lead_to_their_time() {
    Desk desk(search, "Iterations");
    auto& chart = child<IterationChart>(desk.tabs);
    QCOMPARE(child<QComboBox>(desk.tabs).currentText(), "level x 6");
    QCOMPARE(chart.bars().size(), 6);
    QCOMPARE(chart.bars()[2].frontier, 9);

    QTest::keyClick(&child<QComboBox>(desk.tabs), Qt::Key_Down);
    settle();
    QCOMPARE(tip_at(chart, chart.bar_area(2).center()),
             "Iteration 3: 320 us\nidle: issuing work  4.00 us\nidle: your own code  6.00 us\n"
             "kernels  310 us\nblocks  1,000\nClick to see it.");
    click(chart, chart.bar_area(2).center());
    const Window shown = desk.session.place.window;
    QCOMPARE(shown.start + shown.end, (1344 + 1664) * us);
    QTest::keyClick(&chart, Qt::Key_Left);
    QVERIFY(desk.session.place.window.end < shown.end);

    desk.select({1120 * us, 1660 * us});
    QCOMPARE(chart.bars().size(), 2);
    click(child<QToolButton>(desk.tabs), {});
    click_header(desk.table(), 1);
    QCOMPARE(column(desk.table()), QStringList({"3", "2"}));
    QCOMPARE(column(desk.table(), "Time"), QStringList({"320 us", "220 us"}));
  }

  void only_a_rare_giant_rises_beyond_the_axis() {
    const auto ceiling = [](const std::vector<Ns>& times) {
      std::vector<timeline::IterationBar> bars;
      bars.reserve(times.size());
      for (const Ns time : times) bars.push_back({.count = 1, .kernel_time = time});
      return ceiling_of(bars);
    };
    QCOMPARE(ceiling({1000, 10, 10, 10}), 15);
    QCOMPARE(ceiling({1000, 900, 10, 10}), 1000);
    QCOMPARE(ceiling({1000, 10}), 1000);
  }

  void a_million_rows_are_asked_for_only_where_seen() {
    const auto asked = std::make_shared<std::atomic<int>>();
    const auto name = [asked](std::size_t row) { return ++*asked, std::to_string(row); };
    const auto count = [](std::size_t row) { return static_cast<Ns>(row * 7 % 1'000'000); };
    TableView view;
    view.set_table(std::make_shared<Table>(
        Table{.size = 1'000'000,
              .columns = {{.kind = Column::Kind::name, .text = name}, count_column("Count", count)},
              .full_name = name}));
    QCOMPARE(view.why_empty(), "Computing…");
    display(view);
    click_header(view, 1);
    QCOMPARE(view.model()->index(0, 0).data(), "142857");
    QVERIFY(*asked < 10'000);
    view.set_filter("999999");
    settle();
    QCOMPARE(column(view, "Count"), QStringList({"999,993"}));
  }

  void a_comparison_leads_to_both_recordings() {
    const auto steps = [](Ns time) {
      return [time](Machine& machine) {
        testing::repeat(
            20, [&] { machine.range("step", [&] { machine.launch(time), machine.sync(); }); });
      };
    };
    Opened before(steps(996 * us)), after(steps(496 * us));
    const compare::Run runs[] = {compare::run_of("a", before.timeline()->recording()),
                                 compare::run_of("b", after.timeline()->recording())};
    const std::unique_ptr<QWidget> view(comparison_view(
        std::make_shared<compare::Comparison>(compare::compare_runs({runs, 1}, {runs + 1, 1}, {})),
        before, after));
    display(*view);
    QVERIFY(labels_of(*view).contains("FASTER"));
    auto& table = child<TableView>(*view);
    const int step = static_cast<int>(column(table).indexOf("step"));
    QCOMPARE(column(table, "Before").at(step), "20.0 ms");
    QCOMPARE(column(table, "Change").at(step), "-10.0 ms");
    click_row(table, step);
    QCOMPARE(before.item_length(), 1000 * us);
    QCOMPARE(after.item_length(), 500 * us);
    click_row(table, static_cast<int>(column(table).indexOf("work")));
    QCOMPARE(before.item_length(), 996 * us);
    QCOMPARE(after.item_length(), 496 * us);
  }

  void a_study_draws_speedups_to_scale() {
    const std::unique_ptr<QWidget> view(study_view(simulated_study()));
    display(*view);
    QVERIFY(labels_of(*view).contains("SIMULATED"));
    QCOMPARE(column(child<TableView>(*view), "fast"), QStringList({"0.50x", "2.00x", "4.00x"}));
    auto& bars = child<SpeedupChart>(*view);
    const QRect half = bars.bar_area(0, 0), twice = bars.bar_area(0, 1);
    QCOMPARE(half.right() + 1, twice.left());
    QVERIFY(std::abs(half.width() - twice.width()) <= 1);
    QVERIFY(std::abs(bars.bar_area(0, 2).width() - 2 * twice.width()) <= 2);
    QCOMPARE(tip_at(bars, half.center()),
             "<b>a\nfast: 0.50x, slower\n8.00 ms, the median of 3 runs");

    auto& scatter = child<ScatterChart>(*view);
    QCOMPARE(child<QComboBox>(*view).currentText(), "edges");
    const auto points = scatter.points();
    QCOMPARE(
        (points.at(1).place - points[0].place).x() / (points.at(2).place - points[0].place).x(),
        30.0 / 70);
    const testing::TemporaryFolder folder;
    QFile picture(QString::fromStdString(folder.file("scatter.svg")));
    save_picture(scatter, picture.fileName());
    QVERIFY(picture.open(QIODevice::ReadOnly));
    const QByteArray drawing = picture.readAll();
    QVERIFY(drawing.contains("r = +1.00") && drawing.contains("&lt;b&gt;a"));
    QVERIFY(drawing.contains("simulated"));
  }

  void an_empty_study_still_opens() {
    const std::unique_ptr<QWidget> view(study_view(std::make_shared<sweep::Outcome>()));
    display(*view);
    QCOMPARE(child<TableView>(*view).why_empty(), "This study has no inputs.");
  }
};

}  // namespace kernscope::viewer

QTEST_MAIN(kernscope::viewer::PanelsTest)
#include "panels_test.moc"
