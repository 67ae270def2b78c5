// The command on the real traces, against figures that were made without kernscope.
#include <gmock/gmock.h>
#include <simdjson.h>

#include <map>

#include "kernscope.hpp"
#include "testing/table.hpp"

namespace kernscope::testing {
namespace {

std::string trace(const std::string& name) {
  return shared_file("traces/" + name);
}

std::vector<Row> rows_of(const std::string& name, char separator) {
  std::vector<Row> rows = read_table(trace(name), separator);
  if (!rows.empty()) rows.erase(rows.begin());
  return rows;
}

class JsonReport {
 public:
  explicit JsonReport(const std::string& path)
      : json_(parser_.parse(kernscope({"report", "--format", "json", path}).out)) {}

  simdjson::dom::element operator[](const char* key) const { return json_[key]; }
  std::string text(const char* path) const {
    return simdjson::minify(json_.at_pointer(path).value());
  }

 private:
  simdjson::dom::parser parser_;
  simdjson::dom::element json_;
};

// Each test has the rows of expected.tsv.
class RealReports : public ::testing::Test {
 protected:
  void SetUp() override {
    SKIP_WITHOUT_SHARED_DATA();
    expected = rows_of("expected.tsv", '\t');
    ASSERT_GE(expected.size(), 32U);
  }

  std::vector<Row> expected;
};

TEST_F(RealReports, SayWhatBoundsTheLevelsOfATraversal) {
  const JsonReport road(trace("nsys/bfs-road-usa-rtx4090.sqlite.gz"));
  EXPECT_EQ(road.text("/iteration_sums/0/bound_by/latency"), "6262");
  EXPECT_EQ(road.text("/iteration_sums/0/peak_blocks"), R"({"iteration":5900,"value":1395})");
  const std::string social = trace("nsys/bfs-livejournal-rtx4090.sqlite");
  EXPECT_THAT(kernscope({"report", social}).out, ::testing::HasSubstr("peaks in iteration 5,"));
  EXPECT_THAT(
      kernscope({"report", "--csv", "--print-iterations", social}).out,
      ::testing::ContainsRegex("\n0,,5,[0-9,]+\"work\",\n(.*\n)*0,,15,[0-9,]+\"latency\",\n"));
}

TEST_F(RealReports, TakeAUsersStages) {
  const std::string social = trace("nsys/bfs-livejournal-rtx4090.sqlite");
  const TemporaryFolder folder;
  const std::string mine = folder.write("mine.txt", "traverse ExpandOneLevel\n");
  EXPECT_THAT(kernscope({"report", "--csv", "--print-stages", "--stages", mine, social}).out,
              ::testing::HasSubstr("\n\"traverse\",15,"));
  EXPECT_THAT(kernscope({"report", "--stages", folder.file("none.txt"), social}).err,
              ::testing::HasSubstr("none.txt: No such file"));
}

// The figures come from a sweep over the starts and ends in the trace's own JSON.
TEST_F(RealReports, GiveARanksOverlap) {
  EXPECT_THAT(JsonReport(trace("kineto/nccl-rank1.json.gz")).text("/devices/0"),
              ::testing::EndsWith(R"("rank":1,"compute_ns":271973000,"transfer_ns":16504000,)"
                                  R"("transfer_overlap_ns":7922000,"communication_ns":379053000,)"
                                  R"("communication_overlap_ns":75530000})"));
}

TEST_F(RealReports, TotalsMatchToTheNanosecond) {
  std::map<std::string, std::string> idle;
  for (const Row& row : rows_of("expected-gaps.tsv", '\t')) idle[row[0]] = row[1];
  ASSERT_GE(idle.size(), 25U);
  for (Row row : expected) {
    const std::string name = row[0];
    if (name == "nsys/saxpy-mpi-a100.sqlite") row[6] = "57";  // It lists 38 calls twice.
    const JsonReport report(trace(name));
    EXPECT_THAT(report.text("/findings"), ::testing::Not(::testing::HasSubstr("degree-bucketing")))
        << name;
    Row found{name};
    for (const auto total : report["totals"].get_object())
      found.push_back(simdjson::minify(total.value));
    row.push_back(idle.contains(name) ? idle[name] : found.back());
    EXPECT_EQ(found, row);
    EXPECT_EQ(bool(report["complete"]), name != "kineto/range-profiler.json.gz") << name;
  }
}

TEST_F(RealReports, KernelRowsMatchNvidias) {
  using Figures = std::map<std::string, std::vector<std::int64_t>>;
  int compared = 0;
  for (const Row& file : expected) {
    if (!file[0].starts_with("nsys/")) continue;
    const std::string stem = file[0].substr(5, file[0].find('.') - 5);
    Figures nvidia, ours;
    for (const Row& row : rows_of("nsys/reference/" + stem + ".cuda_gpu_kern_sum.csv", ',')) {
      // Reading the whole part rounds down. Its means are rounded to a tenth first, so they differ.
      for (const int column : {1, 2, 4, 5, 6}) nvidia[row[8]].push_back(std::stoll(row[column]));
    }
    const JsonReport report(trace(file[0]));
    for (const simdjson::dom::element kernel : report["kernels"]) {
      for (const char* key : {"total_ns", "calls", "median_ns", "min_ns", "max_ns"}) {
        ours[std::string(std::string_view(kernel["name"]))].push_back(kernel[key]);
      }
    }
    EXPECT_EQ(ours, nvidia) << stem;
    ++compared;
  }
  EXPECT_GE(compared, 10);
}

TEST_F(RealReports, TextFitsOneScreen) {
  for (const Row& file : expected) {
    const Outcome outcome = kernscope({"report", trace(file[0])});
    EXPECT_EQ(outcome.err, "");
    EXPECT_THAT(outcome.out, ::testing::HasSubstr(file[8] == "0" ? "No GPU work" : "busy for"));
    EXPECT_TRUE(file[1] == "0" || outcome.out.find("\nKERNEL") != std::string::npos) << file[0];
    const std::vector<std::string> lines = lines_of(outcome.out);
    EXPECT_LE(lines.size(), 43U) << file[0];
    for (const std::string& line : lines) EXPECT_LE(line.size(), 80U) << line;
  }
}

// An export lacks some of what the causes of idle time rest on.
std::string without_gaps(std::string json) {
  for (std::size_t start = 0; (start = json.find("\"gaps\":{", start)) != std::string::npos;) {
    json.erase(start, json.find('}', start) + 1 - start);
  }
  return json;
}

TEST_F(RealReports, ImportAndExportChangeNoFigure) {
  const TemporaryFolder folder;
  const std::string stored = folder.file("t.kscope"), exported = folder.file("t.json.gz");
  for (const Row& file : expected) {
    SCOPED_TRACE(file[0]);
    ASSERT_EQ(kernscope({"import", "-f", trace(file[0]), "-o", stored}).err, "");
    ASSERT_EQ(kernscope({"export", "-f", stored, "-o", exported}).err, "");
    ASSERT_THAT(read_small_file(exported), ::testing::StartsWith("\x1f\x8b"));
    const JsonReport original(trace(file[0]));
    for (const std::string& path : {stored, exported}) {
      const JsonReport copy(path);
      for (const char* part : {"/complete", "/run/wall_ns", "/totals", "/devices", "/kernels",
                               "/copies", "/memsets", "/paging", "/calls", "/ranges"}) {
        EXPECT_EQ(without_gaps(copy.text(part)), without_gaps(original.text(part)))
            << part << " of " << path;
      }
      if (path == exported) continue;
      for (const char* part : {"/gaps", "/loops", "/findings"}) {
        EXPECT_EQ(copy.text(part), original.text(part)) << part;
      }
    }
  }
}

}  // namespace
}  // namespace kernscope::testing
