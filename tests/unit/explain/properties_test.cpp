// What must hold for any program, and the answers for the real traces.

#include <gmock/gmock.h>

#include <random>

#include "analysis/replay/survey.hpp"
#include "import/import.hpp"
#include "machine.hpp"
#include "testing/files.hpp"
#include "testing/table.hpp"

namespace kernscope::testing {
namespace {

using analysis::Cause;
using analysis::Summary;
using ::testing::Contains;
using ::testing::HasSubstr;

constexpr const char* names[] = {"sample", "gather", "train"};

void expect_invariants(const Summary& summary) {
  EXPECT_EQ(summary.gaps.total(), summary.totals.gpu_idle);
  for (const analysis::DeviceUse& use : summary.devices) EXPECT_EQ(use.gaps.total(), use.idle);
  Ns by_site = 0, by_part = 0, wall = 0;
  for (const analysis::GapSite& site : summary.gap_sites) by_site += site.idle;
  for (const analysis::RunPart& part : summary.parts)
    by_part += part.gaps.total(), wall += part.wall;
  EXPECT_EQ(by_site, summary.totals.gpu_idle);
  EXPECT_EQ(by_part, summary.totals.gpu_idle);
  EXPECT_EQ(wall, summary.devices.empty() ? 0 : summary.totals.captured);
  // The critical path is a replay of the unchanged program.
  EXPECT_EQ(summary.critical_path.total(), summary.totals.wall);
  for (const analysis::Finding& found : summary.findings) {
    EXPECT_TRUE(found.saving >= 0 && found.saving <= summary.totals.wall) << found.id;
  }

  std::vector<analysis::SpanTimes> children(summary.phases.size());
  for (const analysis::Phase& phase : summary.phases) {
    if (phase.parent != model::unknown) children[phase.parent] += phase.times;
  }
  for (std::size_t index = 0; index < children.size(); ++index) {
    const analysis::SpanTimes& times = summary.phases[index].times;
    EXPECT_LE(children[index].host, times.host);
    EXPECT_LE(children[index].gpu, times.gpu);
    EXPECT_GE(times.synchronized, times.host - times.inherited_wait);
  }
}

// Small kernels, so that streams never compete.
void random_action(Machine& m, std::mt19937& random) {
  const auto pick = [&](int count) { return static_cast<std::int32_t>(random() % count); };
  m.stream = 7 + pick(3);
  const int action = pick(12);
  if (action < 5) m.launch((1 + pick(300)) * us, "work", 1);
  if (action == 5) m.host(pick(4) == 0 ? 2 * ms : pick(50) * us);
  if (action == 6) m.read();
  if (action == 7) m.sync();
  if (action == 8) m.sync_stream();
  if (action == 9) m.record(1 + pick(3));
  if (action == 10) m.wait_in_stream(1 + pick(3));
  if (action == 11) m.free(0);
}

TEST(Properties, SynchronizedTimeIsWhatRealSyncsWouldGive) {
  for (unsigned seed = 0; seed < 150; ++seed) {
    SCOPED_TRACE(seed);
    Ns with_syncs = 0;
    const auto program = [&](bool syncs) {
      return [&, syncs](Machine& m) {
        std::mt19937 random(seed);
        const auto act = [&] { repeat(25, [&] { random_action(m, random); }); };
        act();
        if (syncs) m.sync();
        m.host(1);
        const Ns start = m.now;
        m.range("phase", [&] { m.host(1), act(), m.host(1); });
        if (syncs) with_syncs = m.drained() - start;
      };
    };
    summary_of(program(true));
    // A copy's own cost is hidden whenever it waits, and reads on two streams may share an engine.
    expect_near(summary_of(program(false)).phases.at(0).times.synchronized, with_syncs,
                with_syncs / 50 + 10 * us);
  }
}

TEST(Properties, HoldForRandomPrograms) {
  for (unsigned seed = 0; seed < 60; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    expect_invariants(summary_of([&](Machine& m) {
      const std::function<void(int)> block = [&](int depth) {
        const std::mt19937 body(random());
        repeat(1 + static_cast<int>(random() % 12), [&] {
          std::mt19937 same = body;
          m.device = static_cast<model::DeviceId>(same() % 2);
          repeat(6, [&] { random_action(m, same); });
          m.clock(1 + static_cast<int>(random() % 4));
          if (depth < 3 && random() % 4 == 0)
            m.range(names[random() % 3], [&] { m.host(1), block(depth + 1); });
        });
      };
      // Some threads take turns, and some run alongside the first.
      for (m.thread = 1; m.thread <= 3; ++m.thread) {
        if (random() % 2 == 0) m.now = ms + m.thread;
        block(0);
      }
    }));
  }
}

// As a damaged clock or a thinned trace might give: any event at any time, with any partner.
TEST(Properties, ThreadsOverlapAsEachPairOfTheirCallsDoes) {
  for (unsigned seed = 0; seed < 300; ++seed) {
    std::mt19937 random(seed);
    std::vector<std::tuple<std::int64_t, Ns, Ns>> calls;
    const model::Recording recording = model::scratch_recording([&](model::Builder& builder) {
      Machine m(builder);
      for (Ns start = 0; start < 600; start += 10) {
        m.thread = static_cast<std::int64_t>(random() % 20);
        m.now = start;
        m.call("cudaMalloc", start + (random() % 12 == 0 ? 45 : 10));
        calls.emplace_back(m.thread, start, m.now);
      }
    });
    std::set<std::int64_t> overlapping;
    for (const auto& [thread, start, end] : calls) {
      for (const auto& [other, from, to] : calls) {
        if (other != thread && from < end && start < to) overlapping.insert(thread);
      }
    }
    analysis::Survey survey{analysis::RangeNames(recording.catalog())};
    const auto surveyor = analysis::surveyor(recording, survey);
    model::EventStream events(recording, [](const model::Track&) { return true; });
    while (const model::Event* event = events.next()) surveyor->add(*event);
    Summary summary;
    surveyor->finish(summary);
    for (const analysis::HostThread& thread : survey.threads) {
      EXPECT_EQ(thread.overlaps_others, overlapping.contains(thread.id)) << seed;
    }
  }
}

TEST(Properties, RangesThatEndInAnyOrderEachKeepTheirOwnLaunches) {
  constexpr int count = 60;
  std::mt19937 random(1);
  std::map<std::string, std::int64_t> launches;
  const Summary summary = summary_of([&](Machine& m) {
    const Ns origin = m.now;
    repeat(2 * count, [&] { m.launch(us); });
    for (int index = 0; index < count; ++index) {
      const std::string name = "request" + std::string(index, '+');
      const Ns start = origin + index * Machine::call_cost;
      launches[name] = 1 + static_cast<std::int64_t>(random() % count);
      m.scene.add_on({model::Lane::ranges, 0, m.thread}, name,
                     {start, start + launches[name] * Machine::call_cost},
                     {.kind = model::Kind::range, .flags = model::flag::start_end});
    }
  });
  ASSERT_EQ(summary.phases.size(), launches.size());
  for (const analysis::Phase& phase : summary.phases) {
    EXPECT_EQ(phase.times.launches, launches[phase.name]) << phase.name;
  }
}

TEST(Properties, HoldForEventsInNoSensibleOrder) {
  const char* const calls[] = {"cudaLaunchKernel",
                               "cudaGraphLaunch",
                               "cudaMemcpy",
                               "cudaFree",
                               "cudaEventQuery",
                               "cudaEventRecord",
                               "cudaMalloc",
                               "cudaStreamWaitEvent",
                               "cudaStreamSynchronize",
                               "cudaEventSynchronize",
                               "cudaDeviceSynchronize"};
  for (unsigned seed = 0; seed < 100; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    expect_invariants(analysis::summarize(recording_of([&](Scene& scene) {
      repeat(200, [&] {
        const auto pick = [&](int count) { return static_cast<std::int32_t>(random() % count); };
        const Ns start = pick(5000) * us, end = start + pick(pick(5) == 0 ? 900 : 30) * us;
        scene.device = pick(2), scene.stream = 7 + pick(2);
        const model::Event event{start, end, pick(60), pick(3)};
        const int kind = pick(8);
        if (kind < 2) scene.kernel("work", start, end, event.correlation);
        if (kind == 2)
          scene.add(
              "", event,
              {.kind = model::Kind::copy, .direction = static_cast<model::Direction>(pick(3))});
        if (kind == 3) scene.range(names[pick(3)], start, end, model::flag::start_end);
        if (kind > 3)
          scene.add(calls[random() % std::size(calls)], event,
                    {.kind = model::Kind::call, .context = 1, .stream = scene.stream});
      });
    })));
  }
}

Summary real(const std::string& name) {
  return analysis::summarize(import::open_any(shared_file("traces/" + name)));
}

TEST(RealTraces, GapsMatchTheReferenceButForSetUp) {
  SKIP_WITHOUT_SHARED_DATA();
  const std::vector<Row> rows = read_table(shared_file("traces/expected-gaps.tsv"), '\t');
  ASSERT_EQ(rows.size(), 26);
  for (const Row& row : std::span(rows).subspan(1)) {
    SCOPED_TRACE(row[0]);
    const Summary summary = real(row[0]);
    expect_invariants(summary);
    Ns moved = 0;
    for (std::size_t cause = 0; cause < summary.gaps.times.size(); ++cause) {
      const auto column =
          std::ranges::find(rows[0], std::string(analysis::cause_names[cause]) + "_ns");
      if (column == rows[0].end()) continue;
      const Ns expected = std::stol(row[column - rows[0].begin()]);
      EXPECT_LE(summary.gaps.times[cause], expected) << *column;
      moved += expected - summary.gaps.times[cause];
    }
    EXPECT_EQ(moved, summary.gaps[Cause::startup] + summary.gaps[Cause::profiler]);
  }
}

TEST(RealTraces, GetTheirAnswers) {
  SKIP_WITHOUT_SHARED_DATA();
  const auto leading = [](const Summary& summary, std::size_t count) {
    std::vector<std::string> ids = finding_ids(summary);
    ids.resize(count);
    return ids;
  };
  using ::testing::ElementsAre;
  const Summary road = real("nsys/bfs-road-usa-rtx4090.sqlite.gz");
  EXPECT_THAT(leading(road, 2), ::testing::UnorderedElementsAre("sync-in-loop", "launch-bound"));
  EXPECT_EQ(road.gaps[Cause::startup], 0);
  EXPECT_THAT(leading(real("nsys/bfs-livejournal-rtx4090.sqlite"), 1),
              ElementsAre("transfer-bound"));
  EXPECT_THAT(leading(real("nsys/triangles-youtube-rtx4090.sqlite"), 2),
              ElementsAre("host-bound", "transfer-bound"));
  EXPECT_THAT(finding_ids(real("nsys/managed-memory-a4500.sqlite")),
              ElementsAre("page-faults", "dominant-kernel"));
  EXPECT_THAT(finding_ids(real("kineto/bert-h100.json.gz")), ElementsAre("launch-bound"));
  EXPECT_THAT(real("kineto/resnet50-2021-v100.json.gz").findings.at(0).where,
              HasSubstr("DataLoader"));
  EXPECT_EQ(real("kineto/pyg-gnn-infer-a100.json.gz").findings.at(0).where, "softmax");

  for (const char* name :
       {"nsys/gnn-hgt-fb15k-rtx3090.sqlite", "kineto/alexnet-sync-a100.json.gz"}) {
    const Summary summary = real(name);
    EXPECT_GT(summary.gaps[Cause::startup], summary.totals.gpu_idle * 3 / 4) << name;
    EXPECT_THAT(finding_ids(summary), ::testing::Not(Contains("alloc-in-loop"))) << name;
  }
  for (const char* name : {"kineto/qwen-h100.json.gz", "kineto/ddp-ns-v100.json.gz"}) {
    EXPECT_THAT(finding_ids(real(name)), ::testing::IsEmpty()) << name;
  }
}

}  // namespace
}  // namespace kernscope::testing
