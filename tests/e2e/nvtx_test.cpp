// NVTX is real here: the programs embed NVIDIA's own headers.

#include <sstream>

#include "recording_test.hpp"

namespace kernscope::testing {
namespace {

class Nvtx : public RecordingTest {
 protected:
  Outcome record_nvtx(const Words& arguments) const {
    return record(Words{program("nvtx")} + arguments);
  }
};

TEST_F(Nvtx, TakesEveryFormOfText) {
  record_nvtx({"texts"});
  EXPECT_EQ(sql("SELECT iif(length(name) > 99, length(name) || substr(name, -2), name) FROM ranges "
                "ORDER BY start_ns, end_ns DESC"),
            "narrow; wide é世😀; registered; bad \uFFFD\uFFFD; ; ; 100001xy; step 007; step 008");
}

TEST_F(Nvtx, KeepsPayloadsExactly) {
  record_nvtx({"payloads"});
  EXPECT_EQ(sql("SELECT name, payload FROM marks ORDER BY name"),
            "double|-2.25; float|0.5; int32|-5; int64|9007199254740993; none|; uint32|4294967295");
  EXPECT_EQ(sql("SELECT name, payload FROM ranges"), "level|12");
}

TEST_F(Nvtx, EachDomainHasItsOwnStack) {
  EXPECT_EQ(record_nvtx({"domains"}).out, "0 0 1 1 0 0 -1");
  EXPECT_EQ(sql("SELECT name, domain FROM ranges ORDER BY end_ns, start_ns DESC"),
            "in default|; outer|; in library|library");
}

TEST_F(Nvtx, RangesCrossThreadsAndOpenOnesAreKept) {
  record_nvtx({"across-threads"});
  EXPECT_EQ(
      sql("SELECT r.name, t.name, nested, finished FROM ranges r JOIN threads t USING (thread) "
          "ORDER BY start_ns"),
      "forwards|main|0|1; backwards|helper|0|1; left by its thread|helper|1|0; "
      "never ended|main|0|0");
}

TEST_F(Nvtx, TimesAgreeWithTheProgramsOwnClock) {
  long before_push = 0, after_push = 0, before_pop = 0, after_pop = 0;
  std::istringstream(record_nvtx({"timed"}).out) >> before_push >> after_push >> before_pop >>
      after_pop;
  const long origin = std::stol(meta("origin_unix_ns")), slack = 20'000;
  const auto between = [&](long earliest, long latest) {
    return ::testing::AllOf(::testing::Gt(earliest - slack), ::testing::Lt(latest + slack));
  };
  EXPECT_THAT(origin + number("SELECT start_ns FROM ranges"), between(before_push, after_push));
  EXPECT_THAT(origin + number("SELECT end_ns FROM ranges"), between(before_pop, after_pop));
}

TEST_F(Nvtx, EveryEdgeKeepsItsTimeAtAnyPace) {
  std::istringstream printed(record_nvtx({"paced"}).out);
  std::istringstream recorded(sql(R"(SELECT group_concat(start_ns || ' ' || end_ns, ' ')
                                     FROM (SELECT * FROM ranges ORDER BY start_ns))"));
  const long origin = std::stol(meta("origin_unix_ns")), slack = 20'000;
  long before = 0, in_place = 0;
  printed >> before;
  for (long after = 0, time = 0; printed >> after && recorded >> time; before = after) {
    in_place += origin + time > before - slack && origin + time < after + slack ? 1 : 0;
  }
  EXPECT_EQ(in_place, 40'000);
}

TEST_F(Nvtx, AForkedChildRecordsItsOwnRangesOnly) {
  record_nvtx({"forks"});
  EXPECT_EQ(sql("SELECT name, finished, thread = pid FROM ranges ORDER BY start_ns"),
            "parent|1|1; child|1|1");
  EXPECT_EQ(sql("SELECT count(DISTINCT pid) FROM ranges"), "2");
}

TEST_F(Nvtx, LosesNothingFromBusyThreads) {
  record_nvtx({"many", "100000", "4"});
  EXPECT_EQ(sql("SELECT count(*), count(DISTINCT thread), min(finished) FROM ranges"),
            "400000|4|1");
}

TEST_F(Nvtx, LosesNothingFromShortLivedThreads) {
  record_nvtx({"many", "2", "1000"});
  EXPECT_EQ(sql("SELECT count(*) FROM ranges"), "2000");
}

TEST_F(Nvtx, KeepsMoreNamesThanItCaches) {
  record_nvtx({"distinct", "20000"});
  EXPECT_EQ(sql("SELECT count(*) FROM (SELECT name, row_number() OVER (ORDER BY start_ns) - 1 AS n "
                "FROM ranges) WHERE name = 'vertex ' || n || ' visited'"),
            "20000");
}

TEST_F(Nvtx, NestsDeeply) {
  record_nvtx({"deep", "5000"});
  EXPECT_EQ(sql("SELECT count(*), min(finished), max(start_ns) <= min(end_ns) FROM ranges"),
            "5000|1|1");
}

TEST_F(Nvtx, SurvivesClosedDescriptorsAndAClearedEnvironment) {
  record_nvtx({"closes-descriptors", "300000"});
  EXPECT_EQ(sql("SELECT count(*) FROM marks"), "300001");
}

TEST_F(Nvtx, AFullSpoolDropsRecordsAndCountsThem) {
  // The spool may grow to 2 MB, or 128,000 marks, and the collector is held up.
  record({"bash", "-c",
          "kill -STOP $PPID; (ulimit -f 2200; exec \"$0\" closes-descriptors 300000); kill -CONT "
          "$PPID",
          program("nvtx")});
  EXPECT_GT(std::stol(meta("dropped")), 150000);
  EXPECT_EQ(number("SELECT count(*) FROM marks") + std::stol(meta("dropped")), 300001);
  EXPECT_THAT(notices(), HasSubstr("spool-full"));
}

}  // namespace
}  // namespace kernscope::testing
