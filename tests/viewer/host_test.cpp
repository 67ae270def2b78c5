#include <QCheckBox>
#include <QTest>

#include "../unit/explain/samples.hpp"
#include "base/theme.hpp"
#include "host/flame_chart.hpp"
#include "host/host_panel.hpp"

namespace kernscope::viewer {
namespace {

using testing::ms;

std::shared_ptr<const timeline::Timeline> timeline_of(void (*program)(testing::Machine&)) {
  return timeline::explained_timeline(*timeline::plain_timeline(
      std::make_shared<model::Recording>(model::scratch_recording([&](model::Builder& builder) {
        testing::Machine machine(builder);
        program(machine);
      }))));
}

// Each function with its milliseconds, once the panel has caught up.
QString contents_of(const HostPanel& panel) {
  if (!QTest::qWaitFor([] { return !Job::any_is_running(); }, 30'000)) return "still busy";
  QStringList parts;
  const FlameChart::Flame& flame = panel.chart().flame();
  for (const analysis::FlameNode& node : flame.nodes) {
    parts += QString::fromStdString(flame.code->frames[node.frame].function) + " " +
             QString::number((node.time + ms / 2) / ms);
  }
  return parts.join(",").trimmed();
}

timeline::Item gap_at(const timeline::Timeline& timeline, model::Ns time) {
  const auto row =
      std::ranges::find(timeline.rows(), timeline::RowKind::gaps, &timeline::Row::kind);
  const auto id = static_cast<timeline::RowId>(row - timeline.rows().begin());
  return timeline.item_at(id, 0, {time, time + 1}).value_or(timeline::Item{});
}

}  // namespace

class HostTest : public QObject {
  Q_OBJECT

 private Q_SLOTS:
  static void initTestCase() { dress_application(); }

  static void the_flame_follows_the_range_and_the_selected_gap() {
    Session session;
    const HostPanel panel(session);
    QCOMPARE(panel.chart().notice(), session.why_unexplained());
    session.set_timeline(timeline_of(testing::loader));
    QCOMPARE(contents_of(panel), "90,main 90,fetch 60,next 60,augment 30");
    session.set_range(model::Window{0, 100 * ms});
    QCOMPARE(contents_of(panel), "18,main 18,fetch 12,next 12,augment 6");
    session.select(gap_at(*session.timeline(), 53 * ms));
    QCOMPARE(contents_of(panel), "9,main 9,fetch 6,next 6,augment 3");
    session.select(std::nullopt);
    QCOMPARE(contents_of(panel), "18,main 18,fetch 12,next 12,augment 6");
    panel.findChild<QCheckBox*>()->click();
    QVERIFY(contents_of(panel).contains("parse 5"));
    // All of that has one caller, which gets no row.
    QVERIFY(panel.chart().box_of(1).isEmpty() && !panel.chart().box_of(2).isEmpty());
  }

  static void a_gap_tells_its_function_and_stacks() {
    const auto timeline = timeline_of(testing::loader);
    const timeline::Details details = timeline->details(gap_at(*timeline, 53 * ms));
    QVERIFY(details.sentence.ends_with(
        "75% of what was sampled is in fetch (app.cu:5), waiting for a worker."));
    QCOMPARE(
        QString::fromStdString(details.facts.end()[-2].value),
        "75%, waiting for a worker: next (dataloader.py) < fetch (app.cu:5) < main (app.cu:9)");
  }

  static void a_click_zooms_in_and_escape_out() {
    Session session;
    HostPanel panel(session);
    session.set_timeline(timeline_of(testing::loader));
    panel.resize(912, 200);
    panel.show();
    QVERIFY(QTest::qWaitForWindowExposed(&panel));
    QVERIFY(contents_of(panel).endsWith("augment 30"));
    FlameChart& chart = panel.chart();
    const double whole = chart.box_of(0).width();
    const QPoint augment = chart.box_of(4).center().toPoint();
    QCOMPARE(qRound(chart.box_of(4).width()), qRound(whole / 3));
    QCOMPARE(chart.describe(augment),
             "augment (app.cu:7)\n/src/app.cu\n30.0 ms, 33% of all\ncomputing 100%");
    QTest::mouseClick(&chart, Qt::LeftButton, {}, augment);
    QCOMPARE(chart.box_of(4).width(), whole);
    QVERIFY(chart.box_of(2).isEmpty());
    QTest::keyClick(&chart, Qt::Key_Escape);
    QCOMPARE(qRound(chart.box_of(4).width()), qRound(whole / 3));
  }

  static void a_recording_without_stacks_says_so() {
    Session session;
    const HostPanel panel(session);
    session.set_timeline(
        timeline_of([](testing::Machine& m) { m.launch(ms), m.host(5 * ms), m.launch(ms); }));
    QVERIFY(panel.chart().notice().contains("no samples"));
  }
};

}  // namespace kernscope::viewer

QTEST_MAIN(kernscope::viewer::HostTest)
#include "host_test.moc"
