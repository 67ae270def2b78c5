#include <gmock/gmock.h>

#include <cmath>
#include <random>

#include "contrast/contrast.hpp"
#include "support/error.hpp"
#include "sweep/study_folder.hpp"
#include "testing/files.hpp"
#include "testing/output.hpp"

namespace kernscope::sweep {
namespace {

using compare::Verdict;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

TEST(Variant, IsSplitOnceAndTakesTheInputAsItIs) {
  const Variant variant =
      parse_variant(R"(a b=./cc  --x="1 \"2\"" 'it'\''s' '' $HOME --in={input})");
  EXPECT_EQ(variant.name, "a b");
  EXPECT_THAT(command_for(variant, "x y;'{input}'"),
              ElementsAre("./cc", "--x=1 \"2\"", "it's", "", "$HOME", "--in=x y;'{input}'"));
  for (const char* wrong : {"./cc {input}", "=./cc {input}", "a=./cc", "a=./cc '{input}",
                            "a=./cc {input} > out", "a=/bin/bash -ec './cc {input}'"}) {
    EXPECT_THROW(parse_variant(wrong), Error) << wrong;
  }
  EXPECT_NO_THROW(parse_variant(R"(a=sh -c './cc "$1" | tail' sh {input})"));
}

/// Input k has 1,000 k edges, and the second variant has these speed-ups.
Study study_of(const std::vector<double>& speedups, double noise, std::uint32_t seed = 1) {
  std::mt19937 random(seed);
  std::normal_distribution<> normal;
  Study study{"study", {.variants = {"racy", "safe"}}};
  for (std::size_t input = 0; input < speedups.size(); ++input) {
    study.plan.inputs.push_back("graphs/" + std::to_string(input + 1));
    const auto edges = static_cast<double>(1000 * (input + 1));
    for (std::size_t run = 0; run < 10; ++run) {
      const double time = 1000 * edges / (run % 2 == 0 ? 1 : speedups[input]);
      study.results.push_back({.input = input,
                               .variant = run % 2,
                               .repeat = run / 2,
                               .time_ns = std::llround(time * std::exp(noise * normal(random))),
                               .gpu = "A100",
                               .properties = {{"edges", edges}, {"vertices", 100}}});
    }
  }
  return study;
}

Outcome outcome_of(const std::vector<Study>& studies) {
  return evaluate(studies, {}, compare::default_tolerance);
}

TEST(Outcome, HasWhatPapersPrint) {
  Study study = study_of({1, 2, 4}, 0);
  study.results[0].time_ns *= 50;  // The median takes no notice.
  const Outcome outcome = outcome_of({study});
  const Column& safe = outcome.columns.at(1);
  EXPECT_EQ(safe.cells[0].speedup, 1);
  EXPECT_EQ(safe.min_speedup, 1);
  EXPECT_DOUBLE_EQ(safe.geomean_speedup.value_or(0), 2);
  EXPECT_EQ(safe.max_speedup, 4);
  EXPECT_THAT(outcome.properties, ElementsAre("vertices", "edges", "average_degree"));
  EXPECT_EQ(outcome.inputs[2].properties.at("average_degree"), 30);
  EXPECT_EQ(safe.correlations[0].r, std::nullopt);
  EXPECT_NEAR(safe.correlations[1].r.value_or(0), 3 / std::sqrt(2 * 14.0 / 3), 1e-12);
}

TEST(Outcome, RecoversPlantedDifferencesAndIsQuietAboutAbsentOnes) {
  constexpr int trials = 200;
  int alarms = 0, trends = 0, recovered = 0;
  for (std::uint32_t seed = 0; seed < trials; ++seed) {
    const Column absent = outcome_of({study_of(std::vector(8, 1.0), 0.1, seed)}).columns[1];
    const auto is_alarm = [](const auto& of) { return of.verdict <= Verdict::slower; };
    alarms += is_alarm(absent) || std::ranges::any_of(absent.cells, is_alarm);
    trends += std::ranges::any_of(absent.correlations, &Correlation::significant);
    const Column planted =
        outcome_of({study_of({0.8, 0.7, 0.6, 0.5, 0.4, 0.3}, 0.02, seed)}).columns[1];
    recovered += planted.verdict == Verdict::slower && planted.correlations[1].significant &&
                 planted.cells[0].verdict == Verdict::slower;
  }
  EXPECT_LE(alarms, trials * 3 / 100);
  EXPECT_LE(trends, trials * 5 / 100);
  EXPECT_GE(recovered, trials * 95 / 100);
}

TEST(Outcome, GivesEachGpuItsColumnsAndLeavesOutWrongAnswers) {
  Study first = study_of({2, 2}, 0), second = study_of({3, 3}, 0);
  for (Result& result : second.results) result.gpu = result.variant == 0 ? "" : "H100";
  second.plan.inputs = {"/scratch/2", "/scratch/3"};
  first.results[3].answer = "other";
  const Outcome outcome = outcome_of({first, second});
  EXPECT_THAT(outcome.gpus, ElementsAre("A100", "H100"));
  ASSERT_EQ(outcome.inputs.size(), 3);
  EXPECT_FALSE(outcome.is_clean());
  EXPECT_EQ(outcome.columns[1].cells[0].speedup, std::nullopt);
  EXPECT_EQ(outcome.columns[1].cells[1].speedup, 2);
  EXPECT_NEAR(outcome.columns[3].cells[1].speedup.value_or(0), 3, 1e-4);
  second.plan.phase = "other";
  EXPECT_THROW(outcome_of({first, second}), Error);
}

TEST(StudyFolder, KeepsEveryAttemptAndRefusesAnotherStudy) {
  const testing::TemporaryFolder parent;
  const std::string folder = parent.file("study");
  Plan plan{{"a"}, {"./a {input}"}, {"caf\xe9"}};
  open_study(folder, plan);
  for (Result run :
       {Result{.failure = "exit code 1"}, Result{.time_ns = 7, .properties = {{"x", 0.5}}}}) {
    run.folder = claim_run_folder(folder, run);
    save_result(run);
  }
  const std::vector<Result> results = open_study(folder, plan).results;
  ASSERT_EQ(results.size(), 1);
  EXPECT_EQ(results[0].time_ns, 7);
  EXPECT_EQ(results[0].properties.at("x"), 0.5);
  EXPECT_TRUE(testing::exists(folder + "/runs/input1-variant1-repeat1/result.json"));
  EXPECT_THAT([&] { open_study(parent.path(), plan); },
              ThrowsMessage<Error>(HasSubstr("other files")));
  plan.phase = "solve";
  EXPECT_THAT([&] { open_study(folder, plan); }, ThrowsMessage<Error>(HasSubstr("--phase")));
}

PropertyTable read(std::string_view text) {
  const testing::TemporaryFolder folder;
  return read_properties(folder.write("p.csv", text), {"in/road.mtx", "in/web.mtx.gz"});
}

TEST(Properties, AreReadAsPeopleSaveThem) {
  const PropertyTable expected{{"road", {{"edges", 1234567}, {"max_degree", 2.5}}},
                               {"web", {{"edges", 1200}}}};
  for (const char* text : {
           "input,edges,max_degree\nroad,1234567,2.5\nweb,1200,\n",
           "\xef\xbb\xbfGraph,Edges,Max Degree\r\n\r\nroad,\"1,234,567\",2.5\r\nweb,\"1,200\",NA",
           "My graphs;;\n;;\nname;edges;max degree\nroad;1.234.567;2,5\nweb;1.200;-\nSum;1;2\n",
           "kind\tedges\tname\tmax_degree\r2d\t1234567\t road \t2.5\rsocial\t1.2E+03\tweb\r",
       }) {
    EXPECT_EQ(read(text), expected) << text;
  }
}

TEST(Properties, AreRefusedWithTheCause) {
  const std::pair<const char*, const char*> cases[] = {
      {"name;edges\nroad;1.234\n", "\"1.234\" may have decimals or thousands"},
      {"name,edges\nroad,12\nweb,1.2M\n", "row 3: \"1.2M\""},
      {"name,edges\nroad,1,234\n", "row 2 has more cells"},
      {"name,edges\nroad,1\nroad,2\n", "second value"},
      {"name,edges\nother,1\n", "no row names an input"},
      {"road,1\nweb,2\n", "must name the columns"},
      {"\xff\xfen", "not UTF-8"}};
  for (const auto& entry : cases) {
    EXPECT_THAT([&] { read(entry.first); }, ThrowsMessage<Error>(HasSubstr(entry.second)));
  }
}

TEST(StudyOutput, KeepsNamesAsTextAndSaysSimulated) {
  Study study = study_of({2}, 0);
  study.plan.inputs = {"=cmd|<b>\x1b"};
  study.results[0].simulated = true;
  const auto printed = [&](contrast::Format format) {
    std::string text = testing::output_of(
        [&](report::Output& out) { contrast::write_study(outcome_of({study}), format, {}, out); });
    EXPECT_THAT(text, ::testing::ContainsRegex("SIMULATED|\"simulated\"(: true|\n)"));
    return text;
  };
  EXPECT_THAT(printed(contrast::Format::text), HasSubstr(R"(=cmd|<b>\x1b)"));
  EXPECT_THAT(printed(contrast::Format::markdown),
              HasSubstr(R"(| =cmd\|\<b\>\\x1b | 1.00 ms | 2.00x)"));
  EXPECT_THAT(printed(contrast::Format::csv),
              HasSubstr(R"("'=cmd|<b>\x1b","A100","safe",5,500000,2,)"));
  EXPECT_THAT(printed(contrast::Format::json), HasSubstr(R"("geomean_speedup": 2.0)"));
}

}  // namespace
}  // namespace kernscope::sweep
