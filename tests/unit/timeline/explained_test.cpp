// What the analysis adds to a timeline.
#include <gmock/gmock.h>

#include <random>

#include "import/import.hpp"
#include "testing/files.hpp"
#include "timeline/explain/device_writer.hpp"
#include "timeline/queries.hpp"
#include "timelines.hpp"

namespace kernscope::testing {
namespace {

using analysis::Cause;
using analysis::PathPart;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using timeline::Details;
using timeline::Item;
using timeline::no_deadline;
using timeline::Piece;
using timeline::RowKind;
using timeline::Timeline;
using timeline::Window;

std::string fact(const Details& details, std::string_view name) {
  const auto found = std::ranges::find(details.facts, name, &Details::Fact::name);
  return found != details.facts.end() ? found->value : "";
}

std::vector<Item> items_of(const Shown& shown, RowKind kind, int level = 0) {
  return testing::items_of(*shown, row_of(*shown, kind), level);
}

Ns critical_time(const Timeline& shown, RowKind kind) {
  Ns sum = 0;
  std::vector<Piece> pieces;
  for (timeline::RowId row = 0; row < std::ssize(shown.rows()); ++row) {
    if (shown.rows()[row].kind != kind) continue;
    shown.critical_pieces(row, whole_run(shown, 100'000), no_deadline, pieces);
    for (const Piece& piece : pieces) sum += piece.busy;
  }
  return sum;
}

void random_program(Machine& machine) {
  std::mt19937 random(11);
  const std::function<void(int)> body = [&](int depth) {
    const Ns time = (1 + static_cast<Ns>(random() % 60)) * us;
    machine.stream = 7 + static_cast<int>(random() % 2);
    machine.device = random() % 8 == 0 ? 1 : 0;
    switch (random() % (depth < 3 ? 8 : 6)) {
      case 0: return machine.host(time);
      case 1: return machine.read();
      case 2: return machine.allocate(time);
      case 3:
      case 4:
      case 5: return machine.launch(time / 4);
      default:
        machine.range(random() % 2 == 0 ? "a" : "b", [&] { repeat(3, [&] { body(depth + 1); }); });
    }
  };
  repeat(2500, [&] { body(0); });
}

TEST(Explained, GapsAreAllOfTheIdleTimeInAnyWindow) {
  const Shown shown = explained_of(random_program);
  std::vector<Item> gaps;
  for (timeline::RowId row = 0; row < std::ssize(shown->rows()); ++row) {
    if (shown->rows()[row].kind != RowKind::gaps) continue;
    const std::vector<Item> items = testing::items_of(*shown, row);
    for (std::size_t index = 1; index < items.size(); ++index) {
      ASSERT_LE(items[index - 1].end, items[index].start);
    }
    gaps.insert(gaps.end(), items.begin(), items.end());
  }
  const timeline::View run = whole_run(*shown, 1);
  EXPECT_EQ(shown->gaps_in({run.start, run.end}).times, shown->summary()->gaps.times);
  std::mt19937_64 random(1);
  repeat(30, [&] {
    const Ns start = run.start + static_cast<Ns>(random() % (run.end - run.start));
    const Window window{start, start + static_cast<Ns>(random() % (Ns{1000} << random() % 17))};
    analysis::Gaps expected;
    for (const Item& gap : gaps) {
      expected[shown->look(gap.look).cause] +=
          std::max<Ns>(0, std::min(gap.end, window.end) - std::max(gap.start, window.start));
    }
    EXPECT_EQ(shown->gaps_in(window).times, expected.times);
  });
}

TEST(Explained, PhasesOfAWindowAreThoseThatStartInIt) {
  const Shown shown = explained_of(random_program);
  const timeline::View run = whole_run(*shown, 1);
  const std::vector<Item> outermost = items_of(shown, RowKind::phases);
  for (const Ns cut : {outermost[40].start, outermost[300].start + 1, (run.start + run.end) / 2}) {
    const auto before = shown->phases_in({run.start, cut}, no_progress);
    const auto after = shown->phases_in({cut, run.end + 1}, no_progress);
    for (std::int32_t index = 0; index < std::ssize(before); ++index) {
      const analysis::Phase& whole = shown->summary()->phases[index];
      analysis::Phase sum = before[index];
      sum.times += after[index].times;
      sum.gaps += after[index].gaps;
      const auto all_of = [](const analysis::Phase& phase) {
        const analysis::SpanTimes& times = phase.times;
        return std::tie(times.calls, times.launches, times.host, times.gpu, times.inherited_wait,
                        times.synchronized, times.stages.times, phase.gaps.times);
      };
      EXPECT_EQ(all_of(sum), all_of(whole));
      if (whole.depth > 0) continue;
      Ns host = 0, longest = 0;
      for (const Item& call : outermost) {
        if (call.start >= cut || shown->look(call.look).text != whole.name) continue;
        host += call.end - call.start;
        longest = std::max(longest, call.end - call.start);
      }
      EXPECT_EQ(before[index].times.host, host);
      const Item found = shown->longest_of_phase(index, {run.start, cut}, no_progress).value();
      EXPECT_EQ(found.end - found.start, longest);
    }
  }
}

TEST(Explained, NoGapIsShownWhileCaptureIsOff) {
  const Shown shown = explained_of([](Machine& machine) {
    machine.launch(6 * us);
    machine.host(996 * us);
    machine.launch(6 * us);
    machine.scene.catalog.windows = {{ms, ms + 100 * us}, {ms + 900 * us, 3 * ms}};
  });
  std::vector<Window> spans;
  for (const Item& gap : items_of(shown, RowKind::gaps)) spans.push_back({gap.start, gap.end});
  EXPECT_THAT(spans, ElementsAre(Window{ms + 10 * us, ms + 100 * us}, Window{ms + 900 * us, 2 * ms},
                                 Window{2 * ms, 2 * ms + 4 * us}));
}

TEST(Explained, APixelOfGapsHasTheCauseWithTheMostTime) {
  // The longest single part is the allocation's.
  const Shown shown = explained_of([](Machine& machine) {
    repeat(3000, [&] {
      machine.allocate(15 * us);
      repeat(2, [&] { machine.launch(0), machine.host(10 * us); });
    });
  });
  std::vector<Piece> pieces;
  shown->pieces(row_of(*shown, RowKind::gaps), 0, whole_run(*shown, 37), no_deadline, pieces);
  ASSERT_EQ(pieces.size(), 37);
  for (const Piece& piece : pieces) EXPECT_EQ(shown->look(piece.look).cause, Cause::host);
}

TEST(Explained, TheCriticalPathSkipsWorkThatRunsBeside) {
  const Shown shown = explained_of([](Machine& machine) {
    machine.launch(100 * us, "long");
    machine.stream = 8;
    machine.launch(10 * us, "beside");
    machine.sync();
    machine.host(50 * us);
    machine.launch(20 * us, "last");
  });
  EXPECT_EQ(critical_time(*shown, RowKind::stream), 120 * us);
  EXPECT_EQ(critical_time(*shown, RowKind::calls), (4 + 50 + 4) * us);
}

TEST(Explained, AgreesWithTheSummaryOnRealTraces) {
  SKIP_WITHOUT_SHARED_DATA();
  for (const char* name :
       {"nsys/bfs-road-usa-rtx4090.sqlite.gz", "nsys/gnn-hgt-fb15k-rtx3090.sqlite",
        "nsys/managed-memory-a4500.sqlite", "nsys/two-process-h100.sqlite",
        "kineto/pyg-gnn-train-a100.json.gz", "kineto/nccl-rank0.json.gz",
        "kineto/event-sync-streams-a100.json.gz", "kineto/cpu-only.json.gz",
        "nvprof/nccl-multigpu-v100.nvvp", "nvprof/streams-rtx2080ti.nvprof"}) {
    SCOPED_TRACE(name);
    const Shown shown = timeline::explained_timeline(
        *plain_of(import::open_any(shared_file(std::string("traces/") + name))));
    const analysis::Summary& summary = *shown->summary();
    const timeline::View run = whole_run(*shown, 1);
    EXPECT_EQ(shown->gaps_in({run.start, run.end}).times, summary.gaps.times);
    // Where clocks disagree, stretches overlap a little, and such time is shown once.
    const analysis::CriticalPath& path = summary.critical_path;
    const Ns on_gpu = path[PathPart::kernels] + path[PathPart::transfers];
    const Ns on_host = summary.totals.calls > 0 ? path[PathPart::host] + path[PathPart::calls] : 0;
    expect_near(critical_time(*shown, RowKind::stream), on_gpu, on_gpu / 1000);
    expect_near(critical_time(*shown, RowKind::calls), on_host, on_host / 1000);
    for (const analysis::Finding& finding : summary.findings) {
      const timeline::Place place = shown->evidence(finding);
      ASSERT_EQ(place.item.has_value(), finding.id != "incomplete") << finding.id;
      EXPECT_TRUE(!place.item ||
                  (place.window.start <= place.item->start && place.item->end <= place.window.end));
    }
  }
}

// Launch 1000-1004 us, kernel 1004-1204, read-back 1204-1206, own code, then the same again.
void two_steps(Machine& machine) {
  repeat(2, [&] {
    machine.range("step", [&] {
      machine.range("go", [&] {
        machine.next_site = machine.site(12);
        machine.launch(200 * us, "void ns::relax<int>(int*)");
        machine.next_site = machine.site(13);
        machine.launch(0, "tail");
      });
      machine.next_site = machine.site(14);
      machine.read();
      machine.host(30 * us);
    });
  });
}

TEST(Details, OfAKernelAndOfItsLaunch) {
  const Shown shown = explained_of(two_steps);
  const Item kernel = items_of(shown, RowKind::stream)[3],
             call = items_of(shown, RowKind::calls)[3];
  const Details details = shown->details(kernel);
  EXPECT_THAT(details.title, ::testing::StartsWith("relax"));
  EXPECT_EQ(fact(details, "full name"), "void ns::relax<int>(int*)");
  EXPECT_EQ(fact(details, "duration"), "200 us");
  EXPECT_EQ(fact(details, "grid"), "1,000");
  EXPECT_EQ(fact(details, "block"), "256");
  EXPECT_EQ(fact(details, "phase"), "step/go");
  EXPECT_EQ(fact(details, "source"), "app.cu:12");
  for (const Details& either : {details, shown->details(call)}) {
    ASSERT_EQ(either.links.size(), 1);
    EXPECT_TRUE(either.links[0].from == call && either.links[0].to == kernel);
  }
  EXPECT_EQ(fact(shown->details(items_of(shown, RowKind::stream)[2]), "queue delay"), "196 us");
}

TEST(Details, OfAGap) {
  const Shown shown = explained_of(two_steps);
  const std::vector<Item> gaps = items_of(shown, RowKind::gaps);
  ASSERT_EQ(gaps.size(), 2);
  const Details host = shown->details(gaps[0]);
  EXPECT_EQ(host.sentence,
            "The GPU stood idle for 30.0 us while the program ran its own code, before "
            "cudaLaunchKernel at app.cu:12.");
  EXPECT_EQ(host.whole, (Window{1206 * us, 1240 * us}));
  EXPECT_EQ(fact(host, "phase"), "step");
  EXPECT_THAT(shown->details(gaps[1]).sentence, HasSubstr("4.00 us while relax"));
}

TEST(Details, OfAPhaseOnTheHostAndOnTheGpu) {
  const Shown shown = explained_of(two_steps);
  const Item projected = items_of(shown, RowKind::projected_phases, 1)[0];
  EXPECT_EQ((Window{projected.start, projected.end}), (Window{1004 * us, 1204 * us}));
  for (const Item& item : {projected, items_of(shown, RowKind::phases, 1)[0]}) {
    const Details details = shown->details(item);
    EXPECT_EQ(details.title, "go");
    EXPECT_EQ(fact(details, "host"), "8.00 us");
    EXPECT_EQ(fact(details, "GPU"), "200 us");
    EXPECT_EQ(fact(details, "synchronized"), "204 us");
    EXPECT_EQ(details.work, (Window{1004 * us, 1204 * us}));
  }
}

TEST(Details, OfAWrongStopwatchWithinASoundOne) {
  const Shown shown = explained_of([](Machine& machine) {
    machine.clock(10);
    repeat(21, [&] {
      machine.clock(12);
      machine.launch(900 * us);
      machine.clock(14);
      machine.read();
    });
    machine.clock(17);
  });
  const std::vector<Item> total = items_of(shown, RowKind::stopwatches);
  ASSERT_EQ(total.size(), 1);
  EXPECT_EQ(shown->look(total[0].look).tone, timeline::Look::Tone::sound_timer);

  const timeline::Place place = shown->evidence(finding(*shown->summary(), "unsynchronized-timer"));
  const Item reading = items_of(shown, RowKind::stopwatches, 1).at(10);
  ASSERT_TRUE(place.item == reading);
  EXPECT_EQ(shown->look(reading.look).tone, timeline::Look::Tone::wrong_timer);
  EXPECT_EQ(shown->look(reading.look).text, "app.cu:12-14");
  const Details details = shown->details(reading);
  EXPECT_THAT(details.sentence, HasSubstr("It measured 4.00 us, but its work took 904 us"));
  EXPECT_EQ(details.work, (Window{reading.end, reading.end + 900 * us}));
  EXPECT_GE(place.window.end, details.work->end);
}

TEST(Evidence, IsAFewIterationsFromTheMiddleOfTheLoop) {
  constexpr Ns iteration = (4 + 20 + 10 + 5) * us;
  const Shown shown = explained_of([](Machine& machine) {
    repeat(1000, [&] {
      machine.launch(20 * us);
      machine.call("cudaDeviceSynchronize", machine.drained() + 10 * us, false);
      machine.host(5 * us);
    });
  });
  const timeline::Place place = shown->evidence(finding(*shown->summary(), "sync-in-loop"));
  EXPECT_EQ(shown->look(place.item.value().look).cause, Cause::sync);
  expect_near(place.window.end - place.window.start, 4 * iteration, us);
  expect_near(place.window.start, ms + 500 * iteration, 130 * iteration);
}

TEST(Evidence, IsTheLongestHostGapOrTheKernelThatIsNamed) {
  const Shown shown = explained_of([](Machine& machine) {
    for (const Ns pause : {5 * ms, 9 * ms, 7 * ms, 0 * ms}) {
      machine.launch(0, "small");
      machine.launch(ms, "large");
      machine.sync();
      machine.host(pause);
    }
  });
  const Item gap = shown->evidence(finding(*shown->summary(), "host-bound")).item.value();
  EXPECT_EQ(gap.end - gap.start, 9 * ms);
  EXPECT_EQ(shown->look(shown->evidence({.id = "new", .where = "small"}).item.value().look).text,
            "small");
}

TEST(WorkingStretch, LeavesOutEarlySetUpAndKeepsEvenBursts) {
  Window loop;
  const Shown shown = explained_of([&](Machine& machine) {
    machine.launch(us, "clear");
    machine.host(3000 * ms);
    machine.copy(model::Direction::host_to_device, 1 << 30, 100 * ms);
    machine.host(500 * ms);
    loop.start = machine.now + Machine::call_cost;
    repeat(4, [&] {
      repeat(100, [&] { machine.launch(50 * us), machine.read(); });
      loop.end = machine.now;
      machine.host(40 * ms);
    });
    machine.host(900 * ms);
    machine.read();
  });
  EXPECT_EQ(shown->working_stretch(), loop);
}

TEST(Rows, PutDevicesAndTheBusiestFirstAndLeaveOutTheEmpty) {
  const Shown shown = explained_of([](Machine& machine) {
    machine.scene.builder.name_thread(0, 102, "worker");
    machine.range("layer1", [&] { machine.launch(us); });
    machine.thread = 102, machine.stream = 9;
    repeat(2, [&] { machine.launch(us); });
  });
  std::vector<std::string> names;
  for (const timeline::Group& group : shown->groups()) {
    names.push_back(group.name + ":");
    for (const timeline::RowId row : group.rows) names.back() += " " + shown->rows()[row].name;
  }
  EXPECT_THAT(names, ElementsAre("GPU 0: NVIDIA A100: busy gaps phases stream 9 stream 7",
                                 "app (pid 100):", "worker (thread 102): CUDA calls",
                                 "thread 101: phases CUDA calls"));
  EXPECT_EQ(shown->look(items_of(shown, RowKind::phases)[0].look).text, "layer1");
}

TEST(Memory, TensorsHaveARowBesideTheDevices) {
  const Shown shown = explained_of([](Machine& gpu) {
    gpu.call("cudaMalloc", gpu.now + us, false, 900, 4096);
    gpu.scene.add_on({model::Lane::memory, 0, gpu.thread, 0}, "tensor",
                     {gpu.now, gpu.now, 0, 70, 4096}, {.kind = model::Kind::memory});
    gpu.launch(ms);
  });
  const timeline::RowId first = row_of(*shown, RowKind::memory);
  std::vector<std::int64_t> held, used;
  shown->amounts(first, whole_run(*shown, 1), no_deadline, held);
  shown->amounts(first + 1, whole_run(*shown, 1), no_deadline, used);
  EXPECT_EQ(shown->rows().at(first + 1).name, "tensors");
  EXPECT_THAT(held, ElementsAre(900));
  EXPECT_THAT(used, ElementsAre(70));
}

TEST(Memory, EachPixelHasTheMostThatWasHeld) {
  const model::Catalog catalog{.run = {.end = 100'000}};
  const timeline::Shelf shelf{std::make_shared<timeline::PageCache>()};
  timeline::DeviceWriter writer(catalog, shelf);
  for (Ns time = 20'000; time < 60'000; time += 10)
    writer.memory.hold(time, time == 45'000 ? 9 : 2);
  writer.memory.hold(60'000, 0);
  writer.memory.hold(80'000, 5);
  std::vector<std::int64_t> bytes;
  timeline::amounts({writer.finish().memory}, {0, 100'000, 10}, no_deadline, bytes);
  EXPECT_THAT(bytes, ElementsAre(0, 0, 2, 2, 9, 2, 0, 0, 5, 5));
}

}  // namespace
}  // namespace kernscope::testing
