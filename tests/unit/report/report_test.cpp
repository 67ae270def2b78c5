#include "report/report.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <simdjson.h>

#include <random>
#include <set>

#include "report/cells.hpp"
#include "support/units.hpp"
#include "testing/output.hpp"
#include "testing/scene.hpp"
#include "testing/table.hpp"

namespace kernscope::testing {
namespace {

using report::Format;
using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

constexpr model::Ns us = 1000, ms = 1000 * us;

std::string report_of(const Script& script, report::Options options = {}) {
  const model::Recording recording = recording_of(script);
  options.subject = "./app";
  return output_of([&](report::Output& out) {
    report::write_report(recording, analysis::summarize(recording), options, out);
  });
}

void small_run(Scene& scene) {
  scene.range("solve", 0, 20 * ms);
  scene.call("cudaMemcpy", 1 * ms, 3 * ms, 1);
  scene.upload(model::Memory::pageable, 1 * ms, 3 * ms, 8'000'000);
  scene.call("cudaLaunchKernel", 4 * ms, 4 * ms + 500 * us, 2);
  scene.kernel("relax(int*)", 5 * ms, 6 * ms, 2);
  scene.kernel("relax(int*)", 8 * ms, 11 * ms);
}

TEST(Units, RoundAcrossTheirLimits) {
  EXPECT_EQ(duration_text(0), "0 ns");
  EXPECT_EQ(duration_text(999), "999 ns");
  EXPECT_EQ(duration_text(9'996), "10.0 us");
  EXPECT_EQ(duration_text(999'499), "999 us");
  EXPECT_EQ(duration_text(999'600), "1.00 ms");
  EXPECT_EQ(duration_text(999'600, 5), "999.60 us");
  EXPECT_EQ(duration_text(7'200'000 * ms), "7200 s");
  EXPECT_EQ(size_text(653'400'000), "653 MB");
  EXPECT_EQ(bandwidth_text(0, 5), "-");
  EXPECT_EQ(bandwidth_text(5, 0), "-");
  EXPECT_EQ(count_text(-123'456), "-123,456");
  EXPECT_EQ(share_text(999, 1000), ">99%");
  EXPECT_EQ(share_text(1, 1000), "<1%");
  EXPECT_EQ(fixed_point(-7, 3), "-0.007");
  EXPECT_EQ(fixed_point(1'712'195'495'519'689'047, 3), "1712195495519689.047");
}

TEST(Cells, CountWideLettersTwiceAndAccentsNotAtAll) {
  EXPECT_EQ(report::width_of("a図e\u0301"), 4);
  EXPECT_EQ(report::clipped("図図図図図図", 9), "図図..図");
  EXPECT_THAT(report::wrapped("one two three-and-more", 7),
              ElementsAre("one two", "three-a", "nd-more"));
}

TEST(Cells, CutNamesKeepTheirFunctorsAndTheirDifferences) {
  EXPECT_THAT(
      report::fitted_names(std::vector<std::string>{"vectorized_elementwise_kernel<Mul>"}, 20),
      ElementsAre("vectorized_el..<Mul>"));
  const std::string side(40, 'x');
  const std::vector<std::string> names{side + "_64_" + side, side + "_128_" + side};
  EXPECT_THAT(report::fitted_names(names, 30), ElementsAre(HasSubstr("_64_"), HasSubstr("_128_")));
}

TEST(Cells, CutNamesFitAndStayDifferent) {
  const std::string_view parts[] = {"aaaaaaaa", "aaaaaaaa", "b",   "<",      "図",
                                    "囲",       "..",       " ~2", "e\u0301"};
  std::mt19937 random(1);
  for (int round = 0; round < 300; ++round) {
    std::vector<std::string> names(30, std::string(random() % 30, 'a'));
    for (std::string& name : names) {
      for (auto left = random() % 8; left > 0; --left) name += parts[random() % std::size(parts)];
      name += "aaaaaaaaaaaa";
    }
    const int width = 16 + static_cast<int>(random() % 20);
    const std::vector<std::string> fitted = report::fitted_names(names, width);
    ASSERT_EQ(std::set(fitted.begin(), fitted.end()).size(), names.size());
    for (const std::string& name : fitted) {
      ASSERT_TRUE(simdjson::validate_utf8(name));
      ASSERT_LE(report::width_of(name), width) << name;
    }
  }
}

TEST(Overview, HasTheTotalsAndTheTopKernelsCopiesAndCalls) {
  const std::string text = report_of(small_run);
  EXPECT_THAT(text, HasSubstr(R"(./app   A100, 108 SMs

The GPU was busy for 6.00 ms (60%) and idle for 4.00 ms (40%), from its first
operation to its last. The whole run took 20.0 ms.
)"));
  EXPECT_THAT(text, HasSubstr(R"(
KERNEL                      calls    total    share   median      max
relax                           2  4.00 ms     100%  2.00 ms  3.00 ms

COPY OR MEMSET              count    total     size  bandwidth
memcpy HtoD, pageable           1  2.00 ms  8.00 MB  4.00 GB/s

CUDA CALL                   calls    total    share     mean      max
cudaMemcpy                      1  2.00 ms      80%  2.00 ms  2.00 ms
cudaLaunchKernel                1   500 us      20%   500 us   500 us
)"));
}

TEST(Overview, FitsOneScreenWhateverTheRecordingHolds) {
  const auto crowded = [](Scene& scene) {
    scene.catalog.run.simulated = true;
    scene.catalog.run.ending = "signal SIGKILL";
    scene.catalog.windows = {{0, 900'000 * ms}};
    for (int row = 0; row < 60; ++row) {
      const std::string name = fmt::format("\x1b[2J\n\u202e{:図<90}{}!", "", row);
      scene.catalog.set_notice({std::to_string(row), name, true});
      scene.device = scene.builder.add_device({.name = name});
      scene.kernel(name, row, 1'000'000'000 * ms);
      scene.add(name, {0, 5, 0, 1}, {.kind = model::Kind::paging});
      scene.call(name, 0, 5);
      scene.range(name, 0, 5);
    }
  };
  const std::string text = report_of(crowded);
  const std::vector<std::string> lines = lines_of(text);
  EXPECT_LE(lines.size(), 43U);
  for (const std::string& line : lines) EXPECT_LE(report::width_of(line), 80) << line;
  EXPECT_THAT(text, AllOf(HasSubstr("simulated"), HasSubstr("Incomplete:"),
                          HasSubstr("\\x1b[2J\\x0a\\u202e")));
  for (const Format format : {Format::text, Format::json, Format::csv}) {
    EXPECT_THAT(text + report_of(crowded, {format, true, true, true}),
                AllOf(Not(HasSubstr("\x1b")), Not(HasSubstr("\u202e"))));
  }
}

TEST(Overview, AWiderTerminalShowsMoreOfAName) {
  static const std::string name(70, 'k');
  const auto run = [](Scene& scene) { scene.kernel(name, 0, 1); };
  EXPECT_THAT(report_of(run), Not(HasSubstr(name)));
  EXPECT_THAT(report_of(run, {.screen = {.is_terminal = true, .columns = 120}}), HasSubstr(name));
}

TEST(Overview, NoGpuWorkIsNotZeroGpuTime) {
  EXPECT_THAT(
      report_of([](Scene& scene) { scene.range("load", 0, ms); }),
      AllOf(HasSubstr("No GPU work was recorded."), HasSubstr("\nload "), Not(HasSubstr("busy"))));
  EXPECT_THAT(report_of([](Scene& scene) { scene.call("cudaLaunchKernel", 0, ms); }),
              AllOf(HasSubstr("Incomplete: 1 launch, 0 GPU records"), HasSubstr("unknown"),
                    Not(HasSubstr("busy"))));
}

TEST(Report, EveryOutputOfASimulatedRecordingSaysSo) {
  for (const Script& events : {Script(small_run), Script([](Scene&) {})}) {
    const auto run = [&](Scene& scene) {
      scene.catalog.run.simulated = true;
      events(scene);
    };
    for (int view = 0; view < 6; ++view) {
      for (const Format format : {Format::text, Format::json, Format::csv}) {
        const report::Options options{format,    view == 1, view == 2,
                                      view == 3, view == 4, view == 5};
        const char* mark = format == Format::json ? "\"simulated\": true" : "simulated";
        EXPECT_THAT(report_of(run, options), HasSubstr(mark));
        EXPECT_THAT(report_of(events, options), Not(HasSubstr(mark)));
      }
    }
  }
}

TEST(FullTables, HaveNvprofsColumns) {
  EXPECT_THAT(report_of(small_run, {.summary = true}), HasSubstr(R"(
Type Time(%)     Time   Calls      Avg      Min      Max  Name
GPU activities:
      66.67% 4.0000ms       2 2.0000ms 1.0000ms 3.0000ms  relax
      33.33% 2.0000ms       1 2.0000ms 2.0000ms 2.0000ms  [CUDA memcpy HtoD, pageable]
API calls:
      80.00% 2.0000ms       1 2.0000ms 2.0000ms 2.0000ms  cudaMemcpy
)"));
  EXPECT_THAT(report_of(small_run, {.gpu_trace = true}), HasSubstr(R"(
     1.000000  2.0000ms   0      7           -        -    -       - 8.00 MB 4.00 GB/s  memcpy HtoD, pageable
     5.000000  1.0000ms   0      7           8      256   32       -       -         -  relax
     8.000000  3.0000ms )"));
  EXPECT_THAT(report_of(small_run, {.api_trace = true}),
              HasSubstr("\n     4.000000  500.00us      100        101  cudaLaunchKernel\n"));
}

TEST(Csv, HasExactTimesAndFullNames) {
  const std::vector<Row> rows = parse_table(report_of(small_run, {Format::csv}));
  ASSERT_EQ(rows.size(), 6U);
  EXPECT_THAT(rows[1], ElementsAre("GPU activities", "66.666667", "4000000", "2", "2000000",
                                   "1000000", "3000000", "relax(int*)", "", ""));
  const std::vector<Row> trace =
      parse_table(report_of(small_run, {.format = Format::csv, .gpu_trace = true}));
  ASSERT_EQ(trace.size(), 4U);
  EXPECT_EQ(trace[0].size(), trace[2].size());
  EXPECT_EQ(trace[2], (Row{"5000000", "1000000", "kernel", "100", "0", "7",           "2",
                           "8",       "1",       "1",      "256", "1", "1",           "32",
                           "0",       "0",       "",       "",    "",  "relax(int*)", ""}));
}

TEST(Csv, NamesStayTextInASpreadsheet) {
  const std::pair<std::string, std::string> cases[] = {
      {"=1+1", "'=1+1"},   {" @SUM(A1)", "' @SUM(A1)"}, {"-x", "'-x"},      {"+x", "'+x"},
      {"\t=x", "\\x09=x"}, {"a\",\"=b", "a\",\"=b"},    {"a\nb", "a\\x0ab"}};
  for (const auto& pair : cases) {
    const auto run = [&](Scene& scene) { scene.kernel(pair.first, 0, 1); };
    EXPECT_EQ(parse_table(report_of(run, {Format::csv})).at(1).at(7), pair.second);
  }
}

TEST(Json, HasTotalsRowsAndTraces) {
  static const std::string odd_name("図 \"q\"\n\0😀", 13);
  const auto run = [](Scene& scene) {
    small_run(scene);
    scene.catalog.run.command = "app \xff";
    scene.range(odd_name, 0, 1);
    scene.upload(model::Memory::pinned, 11 * ms, 12 * ms, 0);
  };
  simdjson::dom::parser parser;
  const simdjson::dom::element json =
      parser.parse(report_of(run, {Format::json, false, true, true}));
  const auto at = [&](const char* path) { return simdjson::minify(json.at_pointer(path).value()); };
  EXPECT_EQ(at("/totals"),
            R"({"kernels":2,"kernel_ns":4000000,"copies":2,"copy_bytes":8000000,"memsets":0,)"
            R"("calls":2,"ranges":2,"gpu_busy_ns":7000000,"gpu_idle_ns":4000000})");
  EXPECT_EQ(at("/kernels"),
            R"j([{"name":"relax(int*)","short_name":"relax","calls":2,"total_ns":4000000,)j"
            R"("mean_ns":2000000,"min_ns":1000000,"max_ns":3000000,"median_ns":2000000,)"
            R"("launches":1,"launch_ns":500000,"queue_delay_ns":500000,"site":null,)"
            R"("stage":"other"}])");
  EXPECT_EQ(double(json["copies"].at(0)["bytes_per_second"]), 4e9);
  EXPECT_EQ(at("/copies/1/bytes_per_second"), "null");
  EXPECT_EQ(std::string_view(json["ranges"].at(1)["name"]), odd_name);
  EXPECT_EQ(at("/run/command"), "\"app \ufffd\"");
  EXPECT_EQ(at("/gpu_trace/2/start_ns"), "8000000");
  EXPECT_EQ(at("/api_trace/1"),
            R"({"start_ns":4000000,"duration_ns":500000,"pid":100,"thread":101,)"
            R"("correlation":2,"result":0,"name":"cudaLaunchKernel"})");
}

}  // namespace
}  // namespace kernscope::testing
