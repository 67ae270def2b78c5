#include <gmock/gmock.h>
#include <simdjson.h>

#include <cmath>
#include <map>
#include <random>

#include "import/import.hpp"
#include "report/report.hpp"
#include "testing/files.hpp"
#include "testing/output.hpp"
#include "testing/scene.hpp"

namespace kernscope::testing {
namespace {

using model::Kind;
using model::Ns;
using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

std::string trace_of(const Script& script) {
  return output_of(
      [&](report::Output& out) { report::write_chrome_trace(recording_of(script), out); });
}

struct Entry {
  std::string name;
  std::pair<std::int64_t, std::int64_t> row;
  Ns start = 0, end = 0;
  std::int64_t id = 0;
};

std::vector<Entry> entries_of(const std::string& trace, std::string_view phase) {
  simdjson::dom::parser parser;
  std::vector<Entry> entries;
  for (const simdjson::dom::element event : parser.parse(trace)["traceEvents"]) {
    if (std::string_view(event["ph"]) != phase || event["pid"].is_string()) continue;
    const auto time = [&](const char* key) {
      return event[key].is_number() ? std::llround(1000 * double(event[key])) : 0;
    };
    entries.push_back({std::string(std::string_view(event["name"])),
                       {std::int64_t(event["pid"]), std::int64_t(event["tid"])},
                       time("ts"),
                       time("ts") + time("dur"),
                       event["id"].is_number() ? std::int64_t(event["id"]) : 0});
  }
  return entries;
}

TEST(ChromeTrace, TimesAreExactAndRowsAreNamed) {
  constexpr Ns epoch = 1'712'195'495'519'689'047;
  const std::string trace = trace_of([](Scene& scene) {
    scene.builder.name_thread(0, 101, "loader");
    scene.builder.stream(0, 1, 7).name = "compute";
    scene.device = 1;
    scene.add("start", {epoch, epoch}, {.kind = Kind::mark});
    scene.kernel("k", epoch + 1001, epoch + 1003);
  });
  EXPECT_THAT(trace, AllOf(HasSubstr(R"("baseTimeNanoseconds": 1712195495519689047)"),
                           HasSubstr(R"("name":"k","pid":3,"tid":7,"ts":1.001,"dur":0.002)"),
                           HasSubstr(R"("ph":"i","cat":"mark","name":"start")"),
                           HasSubstr(R"({"name":"GPU 3: NVIDIA H100"})"),
                           HasSubstr(R"({"name":"loader"})"), HasSubstr(R"({"name":"compute"})")));
}

TEST(ChromeTrace, EachOperationHasAFlowFromItsOwnProcessesLaunch) {
  const std::string trace = trace_of([](Scene& scene) {
    scene.call("cudaGraphLaunch", 0, 10, 1);
    scene.kernel("first node", 20, 30, 1);
    scene.kernel("second node", 30, 40, 1);
    scene.kernel("no launch", 40, 50, 2);
    scene.process = scene.builder.add_process({.pid = 100});
    scene.call("cudaLaunchKernel", 5, 15, 1);
    scene.kernel("same pid on another host", 60, 70, 1);
  });
  const std::vector<Entry> starts = entries_of(trace, "s"), ends = entries_of(trace, "f");
  ASSERT_EQ(starts.size(), 3U);
  ASSERT_EQ(ends.size(), 3U);
  std::map<std::int64_t, std::pair<Ns, Ns>> flows;
  for (const Entry& start : starts) flows[start.id].first = start.start;
  for (const Entry& end : ends) flows[end.id].second = end.start;
  using ::testing::_;
  using ::testing::Pair;
  EXPECT_THAT(flows, ElementsAre(Pair(_, Pair(0, 20)), Pair(_, Pair(0, 30)), Pair(_, Pair(5, 60))));
  EXPECT_NE(starts[0].row, starts[2].row);
}

TEST(ChromeTrace, SlicesOfOneRowAlwaysNest) {
  for (unsigned seed = 0; seed < 30; ++seed) {
    std::mt19937 random(seed);
    const std::string trace = trace_of([&](Scene& scene) {
      for (int event = 0; event < 90; ++event) {
        const auto start = static_cast<Ns>(random() % 200),
                   end = start + static_cast<Ns>(random() % 40);
        if (event % 3 == 0) scene.kernel("k", start, end);
        if (event % 3 == 1) scene.call("cudaFree", start, end);
        if (event % 3 == 2) scene.range("r", start, end, event % 2 * model::flag::start_end);
      }
    });
    const std::vector<Entry> slices = entries_of(trace, "X");
    ASSERT_EQ(slices.size(), 90U);
    for (const Entry& a : slices) {
      for (const Entry& b : slices) {
        ASSERT_FALSE(a.row == b.row && a.start < b.start && b.start < a.end && a.end < b.end)
            << seed;
      }
    }
  }
}

TEST(ChromeTrace, ReadsBackWithItsWindowsAndWarnings) {
  const TemporaryFolder folder;
  const std::string trace = trace_of([](Scene& scene) {
    scene.catalog.run.simulated = true;
    scene.catalog.run.dropped = 1;
    scene.catalog.windows = {{1000, 1200}, {1800, 2000}};
    scene.kernel("k", 1000, 1100);
    scene.upload(model::Memory::pinned, 1900, 2000, 64);
    scene.range("step#1", 1000, 1100);
    scene.range("open", 1000, 2000, model::flag::unfinished);
    scene.add("GPU page faults", {1000, 1050, 0, 12}, {.kind = Kind::paging});
  });
  const auto summary = analysis::summarize(import::open_any(folder.write("t.json", trace)));
  EXPECT_TRUE(summary.simulated);
  EXPECT_FALSE(summary.complete);
  EXPECT_EQ(summary.totals.gpu_busy, 200);
  EXPECT_EQ(summary.totals.gpu_idle, 200);
  EXPECT_EQ(summary.totals.ranges, 1);
  EXPECT_EQ(summary.copies.at(0).source, model::Memory::pinned);
  EXPECT_EQ(summary.paging.at(0).faults, 12);
}

}  // namespace
}  // namespace kernscope::testing
