#include <QXmlStreamReader>
#include <random>

#include "base/theme.hpp"
#include "colour_vision.hpp"
#include "scenes.hpp"
#include "testing/files.hpp"
#include "tracks/ruler.hpp"

using namespace kernscope;
using namespace kernscope::testing;
using viewer::theme;

class TimelineTest : public QObject {
  Q_OBJECT

  std::unique_ptr<viewer::Session> session;
  std::unique_ptr<viewer::TimelineView> view;

  void settle() { AWAIT(view->is_settled()); }

  void open(const std::function<void(Machine&)>& program) {
    const auto recording =
        std::make_shared<model::Recording>(model::scratch_recording([&](model::Builder& builder) {
          Machine machine(builder);
          program(machine);
        }));
    session = std::make_unique<viewer::Session>();
    session->set_timeline(timeline::explained_timeline(*timeline::plain_timeline(recording)));
    view = std::make_unique<viewer::TimelineView>(*session);
    view->resize(1200, 500);
    view->show();
    QVERIFY(QTest::qWaitForWindowExposed(view.get()));
    settle();
  }

  void go_to(Ns start, Ns end) {
    view->go_to({start, end});
    settle();
  }

  void click(RowKind kind, Ns time) {
    QTest::mouseClick(view.get(), Qt::LeftButton, {}, point_of(*view, kind, time));
  }

  // Just under the top of the row, where no label is.
  QRgb colour_at(const QImage& picture, RowKind kind, int x) const {
    const viewer::Layout& layout = view->canvas().layout;
    return picture.pixel(x, layout.level_top(*layout.line_of(row_of(*view, kind)), 0) + 1);
  }

  QRgb colour_at(RowKind kind, Ns time) const {
    return colour_at(view->grab().toImage(), kind, point_of(*view, kind, time).x());
  }

  bool has_fact(std::string_view text) const {
    return std::ranges::any_of(session->details().facts, [&](const auto& fact) {
      return fact.value.find(text) != std::string::npos;
    });
  }

 private Q_SLOTS:
  void initTestCase() { viewer::dress_application(); }

  void cleanup() {
    view.reset();
    session.reset();
    viewer::set_theme(false);
  }

  void opens_where_the_gpu_works() {
    open(idle_loop);
    QVERIFY(shown(*view).start > loop_start - ms && shown(*view).start <= loop_start + 4 * us);
    QVERIFY(length_shown(*view) >= (iterations - 1) * period && length_shown(*view) < 22 * ms);
    // 199 gaps, each of 70 us on the host and 4 us of launching.
    QCOMPARE(view->canvas().idle[analysis::Cause::host], 199 * 70 * us);
    QCOMPARE(view->canvas().idle[analysis::Cause::launch], 199 * 4 * us);
  }

  void the_wheel_zooms_about_the_pointer() {
    open(idle_loop);
    const QPoint point = point_of(*view, RowKind::stream, loop_start + 15 * ms);
    const Ns time = view->canvas().scale().time_at(point.x()), length = length_shown(*view);
    turn_wheel(*view, point, 10);
    settle();
    QVERIFY(length_shown(*view) < length / 10);
    QVERIFY(std::abs(view->canvas().scale().x_of(time) - point.x()) < 1);
    turn_wheel(*view, point, -10);
    settle();
    QVERIFY(std::abs(length_shown(*view) - length) <= 1);
    turn_wheel(*view, point, -1, Qt::ShiftModifier);
    settle();
    QVERIFY(view->canvas().scale().x_of(time) < point.x() - 50);
  }

  void keys_zoom_about_the_pointer_and_pan() {
    open(idle_loop);
    const QPoint point = point_of(*view, RowKind::stream, loop_start + 4 * ms);
    turn_wheel(*view, point, 0);
    const Ns time = view->canvas().scale().time_at(point.x()), length = length_shown(*view);
    QTest::keyPress(view.get(), Qt::Key_W);
    AWAIT(length_shown(*view) < length / 8);
    QTest::keyRelease(view.get(), Qt::Key_W);
    settle();
    QVERIFY(std::abs(view->canvas().scale().x_of(time) - point.x()) < 2);

    const model::Window before = shown(*view);
    QTest::keyClick(view.get(), Qt::Key_D);
    settle();
    QVERIFY(shown(*view).start > before.start);
    QCOMPARE(length_shown(*view), before.end - before.start);
    QTest::keyClicks(view.get(), "aa");
    settle();
    QVERIFY(shown(*view).start < before.start);
    QTest::keyClick(view.get(), Qt::Key_S);
    settle();
    QVERIFY(length_shown(*view) > before.end - before.start);
  }

  void the_history_leads_back_and_forward() {
    open(idle_loop);
    const model::Window first = shown(*view);
    go_to(loop_start, loop_start + ms);
    const model::Window second = shown(*view);
    QTest::mouseClick(view.get(), Qt::BackButton);
    settle();
    QVERIFY(shown(*view) == first);
    QTest::mouseClick(view.get(), Qt::ForwardButton);
    settle();
    QVERIFY(shown(*view) == second);
  }

  void a_drag_measures_and_counts() {
    open(idle_loop);
    go_to(loop_start, loop_start + ms);
    drag(*view, point_of(*view, RowKind::stream, loop_start + 60 * us),
         point_of(*view, RowKind::stream, loop_start + 560 * us));
    const model::Window range = session->range().value();
    QVERIFY(std::abs(range.start - (loop_start + 60 * us)) < 2 * us);
    QVERIFY(std::abs(range.end - range.start - 500 * us) < 2 * us);
    QVERIFY2(view->canvas().measure.contains(" us, 5 in stream 7"),
             qPrintable(view->canvas().measure));
    view->frame_selection();
    settle();
    QVERIFY(length_shown(*view) < 520 * us);
    QVERIFY(view->clear_selection() && !session->range());
  }

  void a_kernel_shows_its_launch() {
    open(idle_loop);
    go_to(loop_start, loop_start + 400 * us);
    click(RowKind::stream, loop_start + 115 * us);
    QCOMPARE(session->selection().value().start, loop_start + 104 * us);
    QCOMPARE(session->details().links.size(), 1U);
    QCOMPARE(session->details().links[0].from.start, loop_start + 100 * us);
    QVERIFY(has_fact("app.cu:12") && has_fact("step") && has_fact("256"));
    view->step(true);
    QCOMPARE(session->selection()->start, loop_start + 204 * us);
    click(RowKind::stream, loop_start + 160 * us);
    QVERIFY(!session->selection());
  }

  void a_gap_has_its_colour_and_its_reason() {
    open(idle_loop);
    go_to(loop_start, loop_start + 400 * us);
    for (const bool dark : {false, true}) {
      viewer::set_theme(dark);
      QCOMPARE(colour_at(RowKind::gaps, loop_start + 60 * us),
               theme().of_cause(analysis::Cause::host).rgb());
      QCOMPARE(colour_at(RowKind::gaps, loop_start + 102 * us),
               theme().of_cause(analysis::Cause::launch).rgb());
      QCOMPARE(colour_at(RowKind::gaps, loop_start + 115 * us), theme().surface.rgb());
    }
    click(RowKind::gaps, loop_start + 60 * us);
    QVERIFY(
        (session->details().whole == model::Window{loop_start + 30 * us, loop_start + 104 * us}));
    QVERIFY2(session->details().sentence.find("app.cu:12") != std::string::npos,
             session->details().sentence.c_str());
  }

  void a_wrong_stopwatch_shows_how_long_its_work_took() {
    open(wrong_timer);
    go_to(ms, ms + 100 * us);
    click(RowKind::stopwatches, ms + 20 * us);
    const model::Window work = session->details().work.value();
    QCOMPARE(work.end - work.start, 2 * ms);
    view->frame_selection();
    settle();
    QVERIFY(shown(*view).start < ms && shown(*view).end > work.end);
  }

  void the_critical_path_stays_lit_and_the_rest_dims() {
    open([](Machine& machine) {
      machine.launch(ms, "long");
      machine.host(2 * ms);
      machine.launch(ms, "last");
      machine.sync();
    });
    const QRgb first = colour_at(RowKind::stream, ms + 500 * us),
               last = colour_at(RowKind::stream, 3 * ms + 500 * us);
    view->set_critical_path(true);
    QVERIFY(colour_at(RowKind::stream, ms + 500 * us) != first);
    QCOMPARE(colour_at(RowKind::stream, 3 * ms + 500 * us), last);
  }

  void phases_that_overlap_on_the_gpu_get_levels_of_their_own() {
    open([](Machine& machine) {
      for (const char* name : {"first", "second", "third"}) {
        machine.range(name, [&] { machine.launch(ms); });
        ++machine.stream;
      }
      machine.host(2 * ms);
      machine.range("fourth", [&] { machine.launch(ms); });
    });
    QCOMPARE(session->timeline()->rows()[row_of(*view, RowKind::projected_phases)].levels, 3);
  }

  void a_search_goes_round_its_matches() {
    open(idle_loop);
    view->set_search("RARE");
    for (const auto& [forward, step] :
         {std::pair(true, 20), {true, 70}, {false, 20}, {false, 170}, {true, 20}}) {
      view->find_next(forward);
      settle();
      const Ns start = session->selection().value().start;
      QCOMPARE(start, loop_start + step * period + 4 * us);
      QVERIFY(shown(*view).start <= start && start < shown(*view).end);
    }
  }

  void tracks_fold_pin_and_filter() {
    open(idle_loop);
    const viewer::Layout& layout = view->canvas().layout;
    const timeline::RowId stream = row_of(*view, RowKind::stream),
                          calls = row_of(*view, RowKind::calls);
    QTest::mouseClick(view.get(), Qt::LeftButton, {},
                      view->canvas().pin_area(*layout.line_of(calls)).center());
    QCOMPARE(layout.visible_lines().front().row, calls);
    const viewer::Line device = layout.visible_lines().at(1);
    QTest::mouseClick(view.get(), Qt::LeftButton, {}, {20, device.top + 5});
    QVERIFY(!layout.line_of(stream));
    view->set_track_filter("strm 7");
    QVERIFY(layout.line_of(stream) && layout.line_of(calls) &&
            !layout.line_of(row_of(*view, RowKind::gaps)));
    view->set_track_filter("");
    session->reveal_named("rare(int*)");
    AWAIT(layout.line_of(stream));
  }

  void many_tracks_scroll() {
    open([](Machine& machine) {
      for (machine.stream = 0; machine.stream < 300; ++machine.stream)
        machine.launch(machine.stream == 250 ? 90 * us : 10 * us);
    });
    const viewer::Layout& layout = view->canvas().layout;
    turn_wheel(*view, {20, 200}, -2);
    QCOMPARE(layout.scroll(), 6 * layout.level_height());
    QTest::keyClick(view.get(), Qt::Key_Up);
    QCOMPARE(layout.scroll(), 5 * layout.level_height());
    session->reveal_named("work");
    AWAIT(session->selection());
    const viewer::Line line = layout.line_of(session->selection()->row).value();
    QVERIFY(view->canvas().areas.lanes.contains(500, line.top));
  }

  // What is drawn, at any zoom, against a walk over every kernel.
  void pixels_agree_with_brute_force() {
    std::mt19937 random(6);
    std::vector<model::Window> kernels;
    open([&](Machine& machine) {
      for (Ns now = 0; kernels.size() < 30'000;) {
        now += random() % 400 == 0 ? 1 + random() % (20 * ms) : 1 + random() % (8 * us);
        kernels.push_back({now, now + 1 + static_cast<Ns>(random() % (5 * us))});
        machine.scene.kernel("k", now, kernels.back().end);
        now = kernels.back().end;
      }
    });
    for (Ns length = kernels.back().end; length > 10 * us; length /= 5) {
      const Ns middle = kernels[random() % kernels.size()].start;
      go_to(middle - length / 2, middle + length / 2);
      const QImage picture = view->grab().toImage();
      const viewer::Scale scale = view->canvas().scale();
      const auto is_drawn = [&](int x) {
        return colour_at(picture, RowKind::stream, x) != theme().surface.rgb();
      };
      const auto has_work = [&](int from, int to) {
        const auto next =
            std::ranges::upper_bound(kernels, scale.time_at(from), {}, &model::Window::end);
        return next != kernels.end() && next->start < scale.time_at(to);
      };
      for (int x = scale.left + 3; x < scale.right() - 3; ++x) {
        if (has_work(x, x + 1)) QVERIFY(is_drawn(x - 1) || is_drawn(x) || is_drawn(x + 1));
        if (is_drawn(x)) QVERIFY(has_work(x - 2, x + 3));
      }
    }
  }

  void one_long_kernel_among_a_million_stays_visible() {
    constexpr Ns start = 600'000 * 2 * us, duration = 300 * us;
    open([](Machine& machine) {
      for (Ns index = 0, now = 0; index < 1'000'000; ++index) {
        const Ns end = now + (index == 600'000 ? duration : us);
        machine.scene.kernel(index == 600'000 ? "slow" : "tiny", now, end);
        now = end + us;
      }
    });
    QVERIFY(viewer::Theme::of_name("slow") != viewer::Theme::of_name("tiny"));
    for (Ns length = 4000 * ms; length > 10 * us; length /= 7) {
      go_to(start + duration / 2 - length / 2, start + duration / 2 + length / 2);
      const QImage picture = view->grab().toImage();
      const int x = point_of(*view, RowKind::stream, start + duration / 2).x();
      const auto is_slow = [&](int at) {
        const QColor colour = colour_at(picture, RowKind::stream, at);
        const auto off = [&](const char* name) {
          return std::abs(colour.hue() - viewer::Theme::of_name(name).hue());
        };
        return off("slow") < off("tiny");
      };
      QVERIFY(is_slow(x - 1) || is_slow(x) || is_slow(x + 1));
    }
  }

  void exports_keep_names_as_text() {
    open([](Machine& machine) {
      machine.range("<b>a</b> &amp; \x1b[2J \xff", [&] { machine.launch(ms), machine.sync(); });
    });
    const TemporaryFolder folder;
    const QString svg = QString::fromStdString(folder.file("t.svg")),
                  png = QString::fromStdString(folder.file("t.png"));
    viewer::save_picture(*view, svg);
    viewer::save_picture(*view, png);
    QCOMPARE(QImage(png).size(), QSize(1200, 500));
    QFile file(svg);
    QVERIFY(file.open(QIODevice::ReadOnly));
    QXmlStreamReader reader(&file);
    QStringList texts;
    while (!reader.atEnd()) {
      if (reader.readNext() == QXmlStreamReader::Characters) texts << reader.text().toString();
      QVERIFY(reader.name() != u"image");
    }
    QVERIFY2(!reader.hasError(), qPrintable(reader.errorString()));
    QVERIFY2(texts.contains("<b>a</b> &amp; \\x1b[2J \ufffd"), qPrintable(texts.join('|')));
  }

  void the_ruler_counts_from_a_round_base() {
    constexpr Ns origin = 1'700'000'000'000'000'000;
    const viewer::Ruler ruler = viewer::ruler_for(
        {{origin + 12'804'130 * us, origin + 12'804'230 * us}, 0, 1000}, origin, 150);
    QCOMPARE(ruler.base, "12.804 s");
    QCOMPARE(ruler.ticks.size(), 5U);
    QCOMPARE(ruler.ticks[0].text, "+140 us");
    QCOMPARE(ruler.ticks[4].time, origin + 12'804'220 * us);
  }

  void colours_are_stable_and_distinct_for_all_eyes() {
    QCOMPARE(viewer::Theme::of_name("layer1#20"), viewer::Theme::of_name("layer7#3"));
    for (const bool dark : {false, true}) {
      viewer::set_theme(dark);
      std::vector<QColor> colours{theme().kernel, theme().copy};
      for (std::size_t cause = 0; cause < std::size(analysis::cause_names); ++cause) {
        colours.push_back(theme().of_cause(static_cast<analysis::Cause>(cause)));
      }
      for (std::size_t one = 0; one < colours.size(); ++one) {
        for (std::size_t other = 0; other < one; ++other) {
          const double least = least_difference(colours[one], colours[other]);
          QVERIFY2(least > 10, qPrintable(colours[one].name() + colours[other].name() +
                                          QString(" %1").arg(least)));
        }
      }
    }
  }
};

QTEST_MAIN(TimelineTest)
#include "timeline_test.moc"
