// Clock reads, source lines, --sync-phases and the measured cost, in native programs.
#include <algorithm>
#include <filesystem>
#include <sstream>

#include "recording_test.hpp"

namespace kernscope::testing {
namespace {

class SitesTest : public RecordingTest {
 protected:
  /// What the program announced, in the form of `sql`'s rows.
  std::string record_case(const Words& arguments, const std::string& name = "sites",
                          const Words& options = {}) const {
    const std::string out = record(options + Words{program(name)} + arguments).out;
    return out.substr(0, out.size() - 2);
  }
};

// The second has frame pointers and a fixed address too.
class BuildsTest : public SitesTest, public ::testing::WithParamInterface<const char*> {};
INSTANTIATE_TEST_SUITE_P(Sites, BuildsTest, ::testing::Values("sites", "sites_not_inlined"));

TEST_P(BuildsTest, EachClockIsReadAtItsLine) {
  const std::string announced = record_case({"clocks"}, GetParam());
  EXPECT_EQ(sql("SELECT clock, line FROM clock_reads ORDER BY time_ns"), announced);
  EXPECT_EQ(sql("SELECT DISTINCT function, file LIKE '/%/programs/sites.cu' FROM clock_reads"),
            "demo::clocks|1");
  EXPECT_EQ(sql(R"(SELECT sum(time_ns < start_ns), sum(time_ns > end_ns) FROM clock_reads, calls
                   WHERE name = 'cudaLaunchKernel')"),
            "1|6");
}

TEST_P(BuildsTest, AWrappedReadKnowsItsCaller) {
  const std::string announced = record_case({"wrapped"}, GetParam());
  EXPECT_EQ(sql("SELECT function, caller_line FROM clock_reads ORDER BY time_ns"), announced);
  EXPECT_EQ(sql("SELECT DISTINCT caller_function FROM clock_reads"), "demo::wrapped");
}

TEST_P(BuildsTest, LoggersWaitsAndOtherThreadsGiveNoRead) {
  record_case({"no-timers"}, GetParam());
  EXPECT_EQ(sql("SELECT file, line, function FROM clock_reads"), "");
}

TEST_P(BuildsTest, EachCallHasItsOwnLine) {
  const std::string announced = record_case({"calls"}, GetParam());
  EXPECT_EQ(sql("SELECT name, line FROM calls ORDER BY start_ns"), announced);
  EXPECT_EQ(sql("SELECT DISTINCT function FROM calls ORDER BY 1"), "demo::calls; demo::wait_below");
}

TEST_P(BuildsTest, SitesThatComeInAnyOrderAreToldApart) {
  const std::string announced = record_case({"shuffled"}, GetParam());
  EXPECT_EQ(sql(R"(SELECT what, line FROM (
                     SELECT 'read' AS what, caller_line AS line, time_ns FROM clock_reads UNION ALL
                     SELECT 'call', line, start_ns FROM calls WHERE name = 'cudaLaunchKernel')
                   ORDER BY time_ns)"),
            announced);
}

TEST_F(SitesTest, ReadsInQuickSuccessionHaveTheirTimesAndStayBetweenTheirCalls) {
  std::istringstream printed(record({program("sites"), "bursts"}).out);
  std::istringstream recorded(
      sql("SELECT group_concat(time_ns, ' ') FROM (SELECT * FROM clock_reads ORDER BY 1)"));
  std::vector<long> offsets;
  for (long value = 0, time = 0; printed >> value && recorded >> time;) {
    offsets.push_back(value - time);
  }
  ASSERT_EQ(offsets.size(), 300 * 4);
  // An interruption may spoil a few.
  std::ranges::sort(offsets);
  EXPECT_LT(offsets[offsets.size() * 95 / 100] - offsets[offsets.size() * 5 / 100], 3000);
  EXPECT_EQ(sql(R"(SELECT DISTINCT (SELECT count(*) FROM clock_reads
                                    WHERE time_ns BETWEEN last_end AND start_ns)
                   FROM (SELECT start_ns, lag(end_ns) OVER (ORDER BY start_ns) AS last_end FROM calls)
                   WHERE last_end IS NOT NULL)"),
            "4");
}

TEST_F(SitesTest, WithoutLineTablesCallsHaveAFunctionAndAnOffset) {
  record_case({"calls"}, "sites_without_lines");
  EXPECT_EQ(sql(R"(SELECT function, count(DISTINCT file), count(line) FROM calls
                   WHERE file GLOB 'sites_without_lines+0x*' GROUP BY 1)"),
            "demo::calls|10|0; demo::wait_below|1|0");
}

TEST_F(SitesTest, ASpinLoopKeepsItsFirstAndLastReadsAndPushesOutNoOther) {
  record_case({"spin-loop"});
  // The last 4 before CUDA, then 4 + 4 in each of two stretches, of which exit ends the second.
  // The compiler may make a second copy of the read.
  EXPECT_THAT(number("SELECT count(*) FROM clock_reads WHERE function = 'demo::now'"),
              ::testing::AllOf(::testing::Ge(20), ::testing::Le(40)));
  EXPECT_EQ(number("SELECT count(*) FROM clock_reads WHERE function = 'demo::spin_loop'"), 3);
}

TEST_F(SitesTest, TheMainThreadMayTimeItsWorkers) {
  record_case({"timed-workers"});
  EXPECT_EQ(sql("SELECT count(*), count(DISTINCT site), min(thread = pid) FROM clock_reads"),
            "40|2|1");
}

TEST_F(SitesTest, AProgramWithoutCudaSpoolsNothing) {
  record_case({"no-cuda"});
  EXPECT_EQ(number("SELECT count(*) FROM processes"), 0);
}

TEST_F(SitesTest, TheAuditCanBeTurnedOff) {
  record_case({"clocks"}, "sites", {"--no-timer-audit"});
  EXPECT_EQ(number("SELECT count(*) FROM clock_reads"), 0);
  EXPECT_EQ(number("SELECT count(line) FROM calls"), 2);
}

TEST_F(SitesTest, ASignalHandlerMayReadTheClockAtAnyMoment) {
  record_case({"interrupted"});
  expect_sound();
  EXPECT_EQ(number("SELECT count(*) FROM ranges WHERE name = 'round'"), 20'000);
  EXPECT_EQ(number("SELECT count(*) FROM clock_reads WHERE caller_function = 'demo::interrupted'"),
            20'000);
  EXPECT_EQ(sql("SELECT call_cost_ns BETWEEN 1 AND 20000, range_cost_ns BETWEEN 1 AND 20000 "
                "FROM processes"),
            "1|1");
}

TEST_F(SitesTest, ALibraryThatAForkedChildLoadsAndUnloadsIsResolved) {
  std::filesystem::copy(program("plugin.so"), folder.file("plugin.so"));
  record_case({"forked-plugin", "./plugin.so"});
  EXPECT_EQ(sql("SELECT name, function, file LIKE '%/plugin.cu' FROM calls"),
            "cudaDeviceSynchronize|wait_for_device|1");
  EXPECT_EQ(number("SELECT count(*) FROM clock_reads"), 0);
}

TEST_F(SitesTest, MergingKeepsSitesAndTheirCallers) {
  record_case({"calls"});
  std::filesystem::rename(file, folder.file("first.kscope"));
  const std::string announced = record_case({"wrapped"});
  std::filesystem::rename(file, folder.file("second.kscope"));
  ASSERT_EQ(run(kernscope({"import", "first.kscope", "second.kscope", "-o", file})).exit_code, 0);
  EXPECT_EQ(sql("SELECT function, caller_line FROM clock_reads ORDER BY time_ns"), announced);
  EXPECT_EQ(number("SELECT count(*) FROM calls WHERE function = 'demo::wait_below'"), 3);
}

class SyncPhasesTest : public SitesTest {
 protected:
  /// Of the two kernels, how many had ended when the range began, and how many when it ended.
  std::string kernels_ended_by(const std::string& range) const {
    return sql(
        "SELECT sum(k.end_ns < r.start_ns + 100000), sum(k.end_ns < r.end_ns + 100000) "
        "FROM kernels k, ranges r WHERE r.name = '" +
        range + "'");
  }
  std::string syncs() const {
    return sql(R"(SELECT (SELECT count(*) FROM overheads WHERE name = 'profiler phase sync'),
                         (SELECT count(*) FROM calls WHERE name LIKE '%Synchronize'))");
  }
};

TEST_F(SyncPhasesTest, OutermostRangesAreSyncedButNotBeforeCudaOrDuringCapture) {
  record_case({"phases"}, "sites", {"--sync-phases", "1"});
  EXPECT_EQ(kernels_ended_by("outer"), "0|2");
  EXPECT_EQ(syncs(), "2|1");
  EXPECT_EQ(notices(), "sync-phases");
  expect_sound();
}

TEST_F(SyncPhasesTest, ADeeperRangeIsSyncedAndFullModeDoesNotRecordItAsACall) {
  record_case({"phases"}, "sites", {"--sync-phases", "2", "--api-mode", "full"});
  EXPECT_EQ(kernels_ended_by("inner"), "1|2");
  EXPECT_EQ(syncs(), "2|1");
}

TEST_F(SyncPhasesTest, ABadDepthIsRefused) {
  for (const char* depth : {"0", "-1", "1.5", "x", "99999999999"}) {
    EXPECT_THAT(run(recording({"--sync-phases", depth, "true"})).err, HasSubstr("1 or more"));
  }
}

}  // namespace
}  // namespace kernscope::testing
