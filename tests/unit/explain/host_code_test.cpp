#include "analysis/host/host_code.hpp"

#include <gmock/gmock.h>

#include "analysis/host/flame.hpp"
#include "import/import.hpp"
#include "samples.hpp"
#include "testing/files.hpp"

namespace kernscope::testing {
namespace {

using analysis::HostCode;
using analysis::HostTime;
using analysis::Summary;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::StartsWith;

std::vector<std::string> places(const Summary& summary, HostTime when = HostTime::gaps) {
  std::vector<std::string> rows;
  for (const HostCode::Place& place : summary.host_code->places) {
    if (place.when != when) continue;
    const std::string phase = place.phase >= 0 ? summary.phases[place.phase].name + ": " : "";
    rows.push_back(phase + text_of(*summary.host_code, place) + " " +
                   std::to_string((place.time + us / 2) / us));
  }
  return rows;
}

TEST(HostCode, OnlyWhatKeepsTheGpuWaitingCountsAndEachPhaseHasItsOwn) {
  const Summary summary = summary_of(loader);
  EXPECT_THAT(places(summary), ElementsAre("load: fetch (app.cu:5), waiting for a worker 60000",
                                           "load: augment (app.cu:7), computing 20000",
                                           "log: augment (app.cu:8), computing 10000"));
  EXPECT_THAT(places(summary, HostTime::before_cuda),
              ElementsAre("parse (app.cu:3), computing 50500"));
  const analysis::Finding found = finding(summary, "host-bound");
  EXPECT_THAT(found.evidence, HasSubstr("67% is in fetch (app.cu:5), waiting for a worker. "
                                        "33% is in augment (app.cu:7), computing."));
  EXPECT_THAT(found.advice, HasSubstr("more workers"));
}

TEST(HostCode, DroppedWaitsHideComputingButDoNotHurryAnotherThread) {
  const auto summary_with = [](Activity activity) {
    return summary_of([&](Machine& m) {
      repeat(12,
             [&] { sampled(m, 10, m.site(5, "fetch"), activity), m.launch(10 * ms), m.read(); });
    });
  };
  expect_near(finding(summary_with(Activity::computing), "sync-in-loop").saving, 110 * ms, ms);
  const Summary waiting = summary_with(Activity::lock);
  EXPECT_EQ(finding(waiting, "sync-in-loop").id, "");
  EXPECT_THAT(finding(waiting, "host-bound").advice, HasSubstr("thread that this one waits for"));
}

TEST(HostCode, AWindowHasItsOwnFlameGraph) {
  const Summary summary = summary_of(loader, {.keeps_iterations = true});
  const HostCode& code = *summary.host_code;
  // The first round's gap.
  std::vector<std::string> nodes;
  for (const auto& node : flame_of(code, stacks_in(code, {0, 70 * ms}, HostTime::gaps))) {
    nodes.push_back(std::string(node.depth, ' ') + code.frames[node.frame].function + " " +
                    std::to_string(node.offset / ms) + "+" + std::to_string(node.time / ms));
  }
  EXPECT_THAT(nodes,
              ElementsAre(" 0+9", " main 0+9", "  fetch 0+6", "   next 0+6", "  augment 6+3"));
}

TEST(HostCode, TimeThatNoSampleCoversIsNotGivenToAFunction) {
  const Summary summary = summary_of([](Machine& m) {
    m.launch(5 * us), m.read(), sampled(m, 3, m.site(4, "seen")), m.host(7 * ms), m.launch(5 * us);
  });
  EXPECT_THAT(places(summary), ElementsAre("unknown code 7000", "seen (app.cu:4), computing 3000"));
}

TEST(HostCode, AGapOfVeryManyCallsKeepsItsSamples) {
  const Summary summary = summary_of([](Machine& m) {
    m.launch(5 * us), m.read(), sampled(m, 30, m.site(4, "early"));
    repeat(20'000, [&] { m.allocate(us); });
    sampled(m, 10, m.site(5, "late")), m.launch(5 * us);
  });
  EXPECT_THAT(places(summary),
              ElementsAre("early (app.cu:4), computing 30000", "late (app.cu:5), computing 10000"));
}

TEST(HostCode, AWorkerThatWaitsForItsOwnerShowsWhatTheOwnerDoes) {
  const Summary summary = summary_of([](Machine& m) {
    repeat(10, [&] {
      m.thread = 101, m.launch(5 * us), m.read(), sampled(m, 4, m.site(4, "loss"));
      m.now -= 4 * ms;
      m.thread = 102, sampled(m, 4, library(m, "libc.so.6", "wait", 0), Activity::lock);
      m.launch(5 * us), m.read();
    });
  });
  EXPECT_THAT(places(summary), ElementsAre("loss (app.cu:4), computing 40000"));
}

TEST(HostCode, AnImportIsExplainedByItsPythonFramesAndOperators) {
  const Summary summary = summary_of([](Machine& m) {
    const auto frame = [&](const char* name, const std::function<void()>& body) {
      m.range(name, body, model::Kind::python_frame);
    };
    const auto op = [&](const char* name, const std::function<void()>& body) {
      m.range(name, body, model::Kind::framework_op);
    };
    m.launch(5 * us), m.read();
    frame("train.py(12): batch", [&] {
      m.host(ms);
      frame("torch/utils/data/dataloader.py(600): __next__", [&] {
        m.host(1),
            frame("<built-in method acquire of _thread.lock object>", [&] { m.host(8 * ms); });
      });
    });
    op("aten::softmax", [&] { m.host(ms), op("aten::empty", [&] { m.host(3 * ms); }); });
    m.host(2 * ms), m.launch(5 * us);
  });
  EXPECT_THAT(places(summary),
              ElementsAre("batch (train.py:12), waiting for a worker 8000", "aten::softmax 4000",
                          "unknown code 2000", "batch (train.py:12) 1000"));
}

// The figures are from queries on the traces themselves.
TEST(HostCode, RealTracesNameWhatTheyHold) {
  SKIP_WITHOUT_SHARED_DATA();
  const auto places_in = [](const std::string& name) {
    const Summary summary = analysis::summarize(import::open_any(shared_file("traces/" + name)));
    EXPECT_EQ(total_time(*summary.host_code, HostTime::gaps), summary.gaps[analysis::Cause::host]);
    EXPECT_EQ(total_time(*summary.host_code, HostTime::before_cuda),
              summary.totals.before_first_call);
    return places(summary);
  };
  EXPECT_THAT(places_in("kineto/pyg-gnn-infer-a100.json.gz").at(0), StartsWith("softmax "));
  EXPECT_THAT(places_in("nsys/saxpy-mpi-a100.sqlite").at(0),
              StartsWith("main (saxpy-mpi-cuda), computing"));
  EXPECT_THAT(places_in("nsys/triangles-youtube-rtx4090.sqlite"),
              Contains("RTBase::CreateContext (rt_tc), sleeping 20258"));
}

}  // namespace
}  // namespace kernscope::testing
