// Phases, timers, gaps and findings in each format.
#include <gmock/gmock.h>
#include <simdjson.h>

#include "analysis/host/host_code.hpp"
#include "report/cells.hpp"
#include "report/report.hpp"
#include "testing/output.hpp"
#include "testing/scene.hpp"
#include "testing/table.hpp"

namespace kernscope::testing {
namespace {

using analysis::Cause;
using analysis::Summary;
using report::Format;
using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;
using Kind = analysis::RunPart::Kind;
using Verdict = analysis::Timer::Verdict;

constexpr model::Ns us = 1000, ms = 1000 * us;

const report::Options everything{.findings = true,
                                 .timers = true,
                                 .phases = true,
                                 .loops = true,
                                 .gaps = true,
                                 .launches = true};

std::string report_on(const Summary& summary, report::Options options = {},
                      const char* source = "kernscope") {
  const auto recording = recording_of([&](Scene& scene) { scene.catalog.run.source = source; });
  options.subject = "./app";
  return output_of(
      [&](report::Output& out) { report::write_report(recording, summary, options, out); });
}

class Json {
 public:
  explicit Json(const Summary& summary)
      : json_(parser_.parse(report_on(summary, {Format::json}))) {}
  std::string at(const char* path) const {
    return simdjson::minify(json_.at_pointer(path).value());
  }

 private:
  simdjson::dom::parser parser_;
  simdjson::dom::element json_;
};

analysis::SpanTimes times(model::Ns host, model::Ns gpu, model::Ns inherited, model::Ns synced) {
  return {100, 100, 0, host * ms, gpu * ms, inherited * ms, synced * ms};
}

// 100 steps of 5 ms, each 1 ms of loading and 4 ms of a kernel that the next timer waits for.
Summary training() {
  Summary summary;
  summary.totals = {.kernel_time = 400 * ms, .gpu_busy = 400 * ms, .gpu_idle = 100 * ms};
  summary.totals.wall = summary.totals.captured = 600 * ms;
  summary.gaps[Cause::host] = 90 * ms;
  summary.gaps[Cause::launch] = 10 * ms;
  summary.devices = {{{.number = 0, .name = "A100"}, 100, 400 * ms, 100 * ms, summary.gaps}};
  summary.kernels = {{"gather(int*)",
                      "gather",
                      {100, 400 * ms, 4 * ms, 4 * ms},
                      4 * ms,
                      100,
                      10 * ms,
                      1 * ms,
                      "net.py:21"}};
  summary.loops = {{.iterations = 100,
                    .total = 500 * ms,
                    .typical_iteration = 5 * ms,
                    .operations = {"gather(int*)", "memcpy DtoH"},
                    .kernels = {"gather(int*)"}}};
  summary.parts = {{.kind = Kind::set_up, .wall = 100 * ms},
                   {.kind = Kind::loop,
                    .loop = 0,
                    .wall = 500 * ms,
                    .kernel_time = 400 * ms,
                    .gaps = summary.gaps}};
  summary.gap_sites = {{Cause::host, "cudaMemcpy", "t.py:39", 1, 90 * ms},
                       {Cause::launch, "cudaLaunchKernel", "", 1, 10 * ms}};
  summary.phases = {{"step", model::unknown, 0, times(500, 400, 0, 500), summary.gaps},
                    {"model", 0, 1, times(10, 400, 0, 400)},
                    {"loss", 0, 1, times(400, 0, 390, 10)}};
  summary.timers = {
      {.start = "t.py:38", .stop = "t.py:40", .times = times(90, 0, 0, 90), .loop = 0},
      {"t.py:40", "t.py:42", false, times(10, 400, 0, 400), 0, Verdict::stopped_early, "gather"},
      {"t.py:42", "t.py:45", false, times(400, 0, 390, 10), 0, Verdict::inherited_wait}};
  summary.findings = {
      {"unsynchronized-timer", "Fix the timer", "t.py:40-42", "Too short.", "Sync."},
      {"inherited-wait", "Fix the timer", "t.py:42-45", "Too long.", "Sync."},
      {"host-bound", "Load ahead", "t.py:39", "It waits.", "Do it.", 90 * ms, {"sync-in-loop"}},
      {"sync-in-loop",
       "Wait less",
       "t.py:44",
       "t.py:44 waits.",
       "Don't.",
       50 * ms,
       {"host-bound"}}};
  return summary;
}

TEST(Explanation, TheOverviewGoesFromTheVerdictToTheEvidence) {
  EXPECT_EQ(report_on(training()), R"(./app   A100

2 of your 3 timers are wrong. The slow part is t.py:40-42, not t.py:42-45.
The GPU was busy for 400 ms (80%) and idle for 100 ms (20%), from its first
operation to its last. It idles mostly in one loop: 100 iterations of typically
5.00 ms. The whole run took 600 ms.

YOUR TIMERS                 calls  it read   really  verdict
t.py:38-40                    100  90.0 ms  90.0 ms  sound, 18% of its loop
t.py:40-42                    100  10.0 ms   400 ms  stopped too early
t.py:42-45                    100   400 ms  10.0 ms  waited for earlier work

WHAT TO CHANGE                                                  estimated saving
1. Fix the timers [unsynchronized-timer, inherited-wait]                    none
   Too short. Too long. Sync.
2. Load ahead [host-bound]                                  (overlaps 3) 90.0 ms
   t.py:39: It waits. Do it.
3. Wait less [sync-in-loop]                                 (overlaps 2) 50.0 ms
   t.py:44 waits. Don't.

PHASES                      calls     host      GPU  inherited   synced    share
step                          100   500 ms   400 ms          0   500 ms     100%
  model                       100  10.0 ms   400 ms          0   400 ms      80%
  loss                        100   400 ms        0     390 ms  10.0 ms       2%

WHERE THE TIME WENT          wall  kernels   copies     idle
set-up                     100 ms        -        -        -
loop x 100                 500 ms   400 ms        -   100 ms  5.00 ms each

WHY THE LOOP WAS IDLE        idle    share  where
host    your own code     90.0 ms      90%  before t.py:39 90%
launch  issuing work      10.0 ms      10%  cudaLaunchKernel 10%

KERNEL                      calls    total    share   median      max
gather                        100   400 ms     100%  4.00 ms  4.00 ms  net.py:21

More: --print-{summary,findings,timers,phases,loops,gaps,launches,gpu-trace}
)");
}

TEST(Explanation, NotesAreInEveryFormatWithTheirRates) {
  Summary summary = training();
  summary.notes = {{"vertices", 1, 2708, 2708, 2708, 2708}};
  summary.phases[1].notes = {{"bytes", 100, 2e9, 1.5, 3e7, 3e7}, {"edges", 2, 8e6, 4e6, 4e6, 4e6}};
  EXPECT_THAT(report_on(summary), AllOf(HasSubstr("  5 GB/s\n"), HasSubstr("  20 M edges/s\n")));
  EXPECT_THAT(report_on(summary, {.phases = true}), HasSubstr("2,708"));
  EXPECT_EQ(Json(summary).at("/notes/0/phase"), "null");
  EXPECT_EQ(Json(summary).at("/notes/1/per_second"), "5000000000");
  EXPECT_THAT(
      report_on(summary, {.format = Format::csv, .phases = true}),
      HasSubstr("\n\"step/model\",\"bytes\",100,2000000000,1.5,30000000,30000000,5000000000,\n"));
}

TEST(Explanation, GivesTheStagesOfTheRunAndOfItsSlowestTimer) {
  Summary summary = training();
  summary.stages = {{"dense", {1, 500 * ms}}, {"gather", {1, 300 * ms}}};
  summary.timers[1].times.stages[analysis::Stage::gather] = 300 * ms;
  summary.timers[1].times.stages[analysis::Stage::dense] = 100 * ms;
  summary.stages.push_back({"other", {1, 200 * ms}});
  EXPECT_THAT(report_on(summary), HasSubstr("GPU time by stage: dense 50%, gather 30%, other 20%. "
                                            "Inside t.py:40-42: gather\n75%, dense 25%.\n"));
  EXPECT_EQ(Json(summary).at("/span_stages/0/timer"), "1");
  EXPECT_EQ(Json(summary).at("/span_stages/0/gather_ns"), "300000000");
}

TEST(Explanation, SaysWhenNothingStandsOutAndWhenStartUpDominates) {
  Summary summary = training();
  summary.findings.clear();
  summary.timers.resize(1);
  EXPECT_THAT(report_on(summary), AllOf(HasSubstr("Nothing stands out"), Not(HasSubstr("wrong"))));
  std::swap(summary.gaps[Cause::host], summary.gaps[Cause::startup]);
  EXPECT_THAT(report_on(summary), HasSubstr("90.0 ms of the idle time is one-time start-up."));
}

TEST(Explanation, SaysWhatIsUnknownAndWhatRecordingAdded) {
  Summary summary = training();
  summary.timers.clear();
  summary.distortion = {7 * ms, false};
  EXPECT_THAT(report_on(summary), AllOf(Not(HasSubstr("added")), Not(HasSubstr("unknown"))));
  summary.distortion.matters = true;
  EXPECT_THAT(report_on(summary), HasSubstr("Recording added at least 7.00 ms"));
  summary.distortion.added.reset();
  EXPECT_THAT(report_on(summary, {}, "nsys"),
              AllOf(HasSubstr("Source lines and your timers are unknown"),
                    HasSubstr("added an unknown time")));
}

TEST(Explanation, TimesThatCannotBeTrustedAreNotGiven) {
  Summary summary = training();
  summary.phases[1].times.unrecorded = summary.timers[1].times.unrecorded = 100;
  summary.timers[1].verdict = Verdict::unknown;
  EXPECT_THAT(report_on(summary),
              AllOf(HasSubstr("10.0 ms        -          -        -"), HasSubstr("-  unknown\n"),
                    HasSubstr("1 of your 3 timers is wrong.\n")));
  const Json json(summary);
  for (const char* path : {"/phases/1/gpu_ns", "/phases/1/inherited_wait_ns", "/timers/1/valid",
                           "/phases/1/synchronized_ns", "/timers/1/synchronized_ns"}) {
    EXPECT_EQ(json.at(path), "null") << path;
  }
  EXPECT_EQ(json.at("/timers/1/measured_ns"), "10000000");
}

TEST(Explanation, ManySmallLoopsAreFolded) {
  Summary summary = training();
  summary.loops.push_back({.iterations = 5});
  for (int loop = 0; loop < 51; ++loop) {
    summary.parts.push_back({.kind = Kind::between_loops, .wall = 2 * ms});
    summary.parts.push_back({.kind = Kind::loop, .loop = 1, .wall = ms});
  }
  EXPECT_THAT(report_on(summary), AllOf(HasSubstr("\nbetween loops              102 ms"),
                                        HasSubstr("\nloop x 5                  1.00 ms"),
                                        HasSubstr("\n50 other loops            50.0 ms")));
}

TEST(Explanation, HostCodeFitsATerminalAndItsSmallChangeSharesARow) {
  using model::Activity;
  const auto code = std::make_shared<analysis::HostCode>();
  code->is_sampled = true;
  code->frames = {{},
                  {"NeighbourLoader.await_the_next_batch", "loader.py", 18},
                  {"BaseEventLoop.run_until_complete"},
                  {"save", "app.py", 3}};
  const auto add = [&](Activity activity, analysis::FrameId frame, analysis::FrameId callee,
                       model::Ns time) {
    code->places.push_back(
        {analysis::HostTime::gaps, model::unknown, activity, frame, callee, time});
  };
  add(Activity::pipe, 1, 2, 700 * ms);
  add(Activity::unspecified, 0, 0, 200 * ms);
  add(Activity::file, 3, 0, 88 * ms);
  for (int small = 0; small < 3; ++small) add(Activity::sleep, 3, 0, 4 * ms);
  Summary summary;
  summary.host_code = code;
  EXPECT_THAT(report_on(summary, {.host_code = true, .screen = {.is_terminal = true}}),
              HasSubstr(R"(
HOST CODE IN GAPS                    idle    share  doing
NeighbourLoader.await_the_next_batch (loader.py:18)
                                   700 ms      70%  waiting for a pipe or socket
                                             in BaseEventLoop.run_until_complete
not seen                           200 ms      20%  no samples of computing
save (app.py:3)                   88.0 ms       9%  waiting for a file
3 others                          12.0 ms       1%
)"));
  EXPECT_THAT(report_on(summary, {.host_code = true}), HasSubstr("socket, in BaseEventLoop"));
}

TEST(Explanation, ACrowdOfOddNamesFitsOneScreen) {
  Summary summary = training();
  const std::string odd = "\x1b[2J\n" + std::string(300, 'w') + "図";
  summary.distortion = {ms, true};
  for (int row = 0; row < 60; ++row) {
    const std::string name = odd + std::to_string(row);
    summary.timers.push_back(
        {name + ":1", name, false, times(1, 9, 0, 900), 0, Verdict::stopped_early});
    summary.findings.push_back(
        {"launch-bound", name, name, name + " x", name, ms, {"launch-bound"}});
    summary.phases.push_back({name, row + 2, row + 2, times(400, 0, 0, 400), summary.gaps});
    summary.gap_sites.push_back({Cause::host, name, name, 1, 100 * ms});
  }
  std::ranges::reverse(summary.findings);
  const std::string text = report_on(summary);
  EXPECT_LE(lines_of(text).size(), 43U);
  for (const std::string& line : lines_of(text)) EXPECT_LE(report::width_of(line), 80) << line;
  EXPECT_THAT(text, AllOf(HasSubstr("62 of your 63 timers are wrong"), HasSubstr("\nKERNEL"),
                          HasSubstr("\nYOUR TIMERS ("), HasSubstr("\n1. \\x1b[2J\\x0a")));
  report::Options options = everything;
  for (const Format format : {Format::text, Format::json, Format::csv}) {
    options.format = format;
    EXPECT_THAT(text + report_on(summary, options), Not(HasSubstr("\x1b")));
  }
}

TEST(Explanation, ALongSequenceGivesWayToTheAdvice) {
  Summary summary = training();
  summary.findings = {{"launch-bound", "Fuse", "", "start", "Fuse them.", ms}};
  for (int step = 0; step < 100; ++step) summary.findings[0].evidence += " > kernel";
  EXPECT_THAT(report_on(summary), HasSubstr("kernel > ... Fuse them.\n"));
}

TEST(Explanation, OutputGrowsNoFasterThanTheNesting) {
  constexpr int depth = 5000;
  Summary summary = training();
  summary.phases.clear();
  for (int level = 0; level < depth; ++level) {
    summary.phases.push_back({"recursive", level - 1, level, times(1, 0, 0, 1)});
  }
  EXPECT_LT(report_on(summary, everything).size(), depth * 120U);
  EXPECT_EQ(Json(summary).at("/phases/4999/path"), R"(".../recursive")");
}

TEST(Explanation, TheOptionsShowEverything) {
  EXPECT_THAT(
      report_on(training(), everything),
      AllOf(HasSubstr("   Too short.\n   Too long.\n   Sync.\n"),
            HasSubstr("1   500 ms  5.00 ms    fixed  gather > memcpy DtoH\n"),
            HasSubstr("\nstep                       100 ms     100%  host 90%, launch 10%\n"),
            HasSubstr("before cudaMemcpy  90.0 ms      90%  loop x 100, at t.py:39\n"),
            HasSubstr("100   100 us  10.0 us  4.00 ms  net.py:21\n")));
  EXPECT_THAT(report_on({}, everything), HasSubstr("No ranges were recorded."));
}

TEST(Explanation, JsonHasThePublicNames) {
  const Json json(training());
  EXPECT_EQ(json.at("/gaps"),
            R"({"host_ns":90000000,"sync_ns":0,"alloc_ns":0,"api_ns":0,"launch_ns":10000000,)"
            R"("queued_ns":0,"startup_ns":0,"profiler_ns":0,"unknown_ns":0})");
  for (const char* path : {"/devices/0/gaps", "/phases/0/gaps", "/parts/1/gaps"}) {
    EXPECT_EQ(json.at(path), json.at("/gaps"));
  }
  EXPECT_THAT(
      json.at("/phases/2"),
      HasSubstr(R"({"path":"step/loss","parent":0,"name":"loss","calls":100,"launches":100,)"
                R"("host_ns":400000000,"gpu_ns":0,"inherited_wait_ns":390000000,)"
                R"("synchronized_ns":10000000,)"));
  EXPECT_EQ(json.at("/timers/0/valid"), "true");
  EXPECT_EQ(json.at("/timers/1"),
            R"({"start":"t.py:40","stop":"t.py:42","use":null,"calls":100,"launches":100,)"
            R"("measured_ns":10000000,"gpu_ns":400000000,"inherited_wait_ns":0,)"
            R"("synchronized_ns":400000000,"startup_ns":0,"valid":false,"verdict":"stopped_early",)"
            R"("by_events":false,"kernel":"gather","waited_at":null,"loop":null})");
  EXPECT_EQ(json.at("/findings/2"),
            R"({"id":"host-bound","title":"Load ahead","where":"t.py:39","evidence":"It waits.",)"
            R"("advice":"Do it.","saving_ns":90000000,"overlaps":["sync-in-loop"]})");
  EXPECT_EQ(json.at("/loops/0/kernels"), R"j(["gather(int*)"])j");
}

TEST(Explanation, CsvHasTheFieldsOfJson) {
  Summary summary = training();
  summary.findings[2].where = "=1+1";
  const auto rows = parse_table(report_on(summary, {.format = Format::csv, .findings = true}));
  ASSERT_EQ(rows.size(), 5U);
  EXPECT_THAT(rows[0], ElementsAre("id", "title", "where", "evidence", "advice", "saving_ns",
                                   "overlaps", "note"));
  EXPECT_THAT(rows[3], ElementsAre("host-bound", "Load ahead", "'=1+1", "It waits.", "Do it.",
                                   "90000000", "sync-in-loop", ""));
  const auto phases = parse_table(report_on(summary, {.format = Format::csv, .phases = true}));
  EXPECT_EQ(phases.at(0).at(9), "gaps_host_ns");
  EXPECT_EQ(phases.at(1).at(9), "90000000");
}

TEST(Explanation, ARecordingsPhaseOwnsTheKernelThatOutlastsIt) {
  const Summary summary = analysis::summarize(recording_of([](Scene& scene) {
    scene.range("solve", 0, 2 * ms);
    scene.call("cudaLaunchKernel", ms, ms + 5 * us, 1);
    scene.kernel("relax", ms + 5 * us, 9 * ms + 5 * us, 1);
  }));
  EXPECT_THAT(report_on(summary), ::testing::ContainsRegex("\nsolve +1 +2.00 ms +8.00 ms +0 +9.0"));
}

TEST(Explanation, NotesOfPhasesWithOneNameShowTheirPaths) {
  Summary summary;
  const std::vector<analysis::Note> notes{{.name = "rows", .count = 1}};
  summary.phases = {{.name = "load", .notes = notes},
                    {.name = "step"},
                    {.name = "load", .parent = 1, .depth = 1, .notes = notes},
                    {.name = "train", .parent = 1, .depth = 1, .notes = notes}};
  EXPECT_THAT(
      report_on(summary, {.phases = true}),
      AllOf(HasSubstr("\nload: rows"), HasSubstr("\nstep/load: rows"), HasSubstr("\ntrain: rows")));
}

TEST(Explanation, AnInnerLoopsIterationsAreCutInTextAlone) {
  const auto recording = recording_of([](Scene& scene) {
    for (int index = 0; index < 5 * 32; ++index) {
      const model::Ns start = index * ms;
      const int place = index % 32;
      scene.call("cudaLaunchKernel", start, start + 5 * us, index + 1);
      scene.kernel(place == 0       ? "head"
                   : place % 2 == 0 ? "even"
                   : place < 31     ? "odd"
                                    : "tail",
                   start + 5 * us, start + 900 * us, index + 1);
    }
  });
  const Summary summary = analysis::summarize(recording, no_progress, {.keeps_iterations = true});
  // Five outer iterations, each with 15 inner ones.
  EXPECT_THAT(report_on(summary, {.iterations = true}),
              AllOf(HasSubstr("\n10 "), Not(HasSubstr("\n11 ")), HasSubstr("\n65 more rows")));
  EXPECT_EQ(parse_table(report_on(summary, {.format = Format::csv, .iterations = true})).size(),
            1U + 5 + 75);
}

}  // namespace
}  // namespace kernscope::testing
