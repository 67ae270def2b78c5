#include <gmock/gmock.h>

#include <cmath>
#include <filesystem>
#include <random>

#include "compare/measure.hpp"
#include "compare/student.hpp"
#include "contrast/contrast.hpp"
#include "explain/machine.hpp"
#include "record/cpu_allotment.hpp"
#include "testing/files.hpp"
#include "testing/output.hpp"

namespace kernscope::testing {
namespace {

using compare::Change;
using compare::Comparison;
using compare::Verdict;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using Runs = std::vector<compare::Run>;
using Tally = std::map<Verdict, int>;

constexpr int trials = 1000;

int alarms_in(Tally tally) {
  return tally[Verdict::faster] + tally[Verdict::slower];
}

/// The verdicts on pairs of single runs, of which the second is longer by a factor.
struct Series {
  int length = 200;
  double noise = 0.2;     // Of each iteration, as a share.
  double memory = 0;      // The correlation of that noise between neighbours.
  double run_noise = 0;   // Of the run as a whole.
  double stalls = 0;      // The share of iterations that take 100 times as long.
  bool has_peak = false;  // The work rises a thousandfold and falls, as a frontier does.
  int extra_length = 0;   // Of the second run, which then cannot be paired with the first.

  Tally verdicts(double factor, double tolerance = compare::default_tolerance) {
    Tally tally;
    for (int trial = 0; trial < trials; ++trial) {
      const analysis::Batches runs[] = {draw(length, 1), draw(length + extra_length, factor)};
      compare::Measure measures[2];
      for (const int side : {0, 1}) {
        for (const double sum : runs[side].sums()) measures[side].total += sum;
        measures[side].add_series("", runs[side]);
      }
      ++tally[judge(difference_within_runs(measures[0], measures[1], 0.01), tolerance)];
    }
    return tally;
  }

  analysis::Batches draw(int count, double factor) {
    analysis::Batches batches;
    factor *= 1e9 / count * std::exp(run_noise * normal(random));
    double state = normal(random);
    for (int index = 0; index < count; ++index) {
      state = memory * state + std::sqrt(1 - memory * memory) * normal(random);
      const double work = has_peak ? 1 + 1000 * std::exp(-std::pow(index - count / 3, 2)) : 1;
      const double stall = std::bernoulli_distribution(stalls)(random) ? 100 : 1;
      batches.add(std::llround(factor * work * stall * std::exp(noise * state)));
    }
    return batches;
  }

  std::mt19937 random{7};  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  std::normal_distribution<> normal;
};

TEST(Statistics, CriticalValuesAreThoseOfTheTables) {
  EXPECT_NEAR(compare::critical_t(1, 0.05), 12.706, 0.001);
  EXPECT_NEAR(compare::critical_t(8, 0.01), 3.355, 0.001);
  // Variances of 1 and 1 over three runs each: 4.604 * sqrt(2 / 3), with 4 degrees of freedom.
  const double before[] = {9, 10, 11}, after[] = {19, 20, 21};
  EXPECT_NEAR(compare::difference_of_runs(before, after, 0.01).margin.value_or(0), 3.759, 0.001);
}

TEST(Batches, KeepTheSumAndTheOrderInSixteenNumbers) {
  analysis::Batches batches;
  for (Ns index = 0; index < 1000; ++index) batches.add(index);
  ASSERT_EQ(batches.sums().size(), 16);
  EXPECT_EQ(batches.sums().front(), 63 * 64 / 2);
  EXPECT_EQ(batches.count_in(15), 40);
  EXPECT_EQ(batches.sums().back(), (960 + 999) * 40 / 2);
  batches.add_at(99'999, 5);
  EXPECT_EQ(batches.sums().front(), 999 * 1000 / 2);
  EXPECT_EQ(batches.sums().back(), 5);
}

TEST(SingleRuns, RaiseAboutOneFalseAlarmInAHundred) {
  const Series kinds[] = {{},
                          {.length = 5, .noise = 0.5},
                          {.noise = 0.5, .memory = 0.9},
                          {.noise = 0.02, .run_noise = 0.01},
                          {.stalls = 0.01},
                          {.length = 15, .noise = 0.3, .has_peak = true},
                          {.noise = 0.5, .extra_length = 7}};
  for (const Series& kind : kinds) {
    EXPECT_LE(alarms_in(Series(kind).verdicts(1)), trials * 15 / 1000) << "kind " << &kind - kinds;
  }
  EXPECT_LE(alarms_in(Series().verdicts(1, 0)), trials / 40);
}

TEST(SingleRuns, RecoverPlantedDifferences) {
  EXPECT_GE(Series().verdicts(1.25)[Verdict::slower], trials * 95 / 100);
  EXPECT_GE(Series{.extra_length = 7}.verdicts(0.75)[Verdict::faster], trials * 95 / 100);
  EXPECT_GE(Series{.noise = 0.02}.verdicts(1.02)[Verdict::same], trials * 95 / 100);
  EXPECT_EQ(Series().verdicts(1.08)[Verdict::faster], 0);
  Series search{.length = 15, .noise = 0.01, .has_peak = true};
  EXPECT_GE(search.verdicts(2)[Verdict::slower], trials * 95 / 100);
}

Tally verdicts_on_runs(int runs_before, int runs_after, double noise, double factor) {
  Series source;
  const auto draw = [&](int count, double time) {
    std::vector<double> times(count);
    for (double& each : times) each = time * std::exp(noise * source.normal(source.random));
    return times;
  };
  Tally tally;
  for (int trial = 0; trial < trials; ++trial) {
    const std::vector<double> before = draw(runs_before, 1), after = draw(runs_after, factor);
    ++tally[judge(compare::difference_of_runs(before, after, 0.01), compare::default_tolerance)];
  }
  return tally;
}

TEST(RepeatedRuns, TellNoiseBetweenRunsFromADifference) {
  for (const auto& [before, after] : {std::pair(2, 2), {3, 3}, {5, 1}, {1, 5}, {10, 10}}) {
    EXPECT_LE(alarms_in(verdicts_on_runs(before, after, 0.2, 1)), trials / 40) << before;
  }
  EXPECT_GE(verdicts_on_runs(5, 5, 0.02, 1.1)[Verdict::slower], trials * 95 / 100);
  EXPECT_GE(verdicts_on_runs(5, 5, 0.01, 1)[Verdict::same], trials * 95 / 100);
}

compare::Run run_of(const std::function<void(Machine&)>& program) {
  return {"run", summary_of(program)};
}

compare::Run search(Ns kernel, Ns host, bool reads = true) {
  return run_of([&](Machine& gpu) {
    gpu.range("solve", [&] {
      repeat(300, [&] {
        gpu.launch(kernel, "expand");
        gpu.launch(20 * us, "filter");
        if (reads) gpu.read();
        gpu.host(host);
      });
      gpu.sync();
    });
  });
}

Comparison compared(const compare::Run& before, const compare::Run& after, std::string phase = "") {
  return compare::compare_runs({&before, 1}, {&after, 1}, {std::move(phase)});
}

Change named(const compare::Changes& changes, std::string_view name) {
  const auto found = std::ranges::find(changes, name, &Change::name);
  return found != changes.end() ? *found : Change{};
}

std::string printed(const Comparison& comparison, contrast::Format format) {
  return output_of(
      [&](report::Output& out) { contrast::write_comparison(comparison, format, {}, out); });
}

TEST(Compare, BlamesTheKernelThatChanged) {
  const Comparison result = compared(search(30 * us, 20 * us), search(60 * us, 20 * us));
  EXPECT_EQ(result.overall.verdict, Verdict::slower);
  EXPECT_EQ(result.overall.difference.amount(), 300 * 30 * us);
  EXPECT_EQ(result.kernels[0].name, "expand");
  EXPECT_EQ(result.kernels[0].verdict, Verdict::slower);
  EXPECT_EQ(result.kernels[1].verdict, Verdict::same);
  EXPECT_EQ(named(result.gaps, "host").verdict, Verdict::same);
  EXPECT_EQ(named(result.phases, "solve").verdict, Verdict::slower) << "by the loop inside it";
  EXPECT_EQ(named(result.iteration, "kernels").difference.after, 80 * us);
}

TEST(Compare, NamesTheWaitsAndTheFindingThatWent) {
  const Comparison result = compared(search(30 * us, 40 * us), search(30 * us, 40 * us, false));
  EXPECT_EQ(result.overall.verdict, Verdict::faster);
  EXPECT_EQ(named(result.counts, "waits").difference.amount(), -300);
  EXPECT_EQ(named(result.counts, "launches").difference.after, 600);
  EXPECT_TRUE(result.copies.at(0).is_gone());
  EXPECT_EQ(std::ranges::count(result.findings_went, "sync-in-loop", &analysis::Finding::id), 1);
  EXPECT_THAT(result.findings_came, IsEmpty());
}

compare::Run script(int steps, Ns step, bool on_gpu) {
  return run_of([&](Machine& gpu) {
    repeat(steps,
           [&] { gpu.range("=step|", [&] { on_gpu ? gpu.launch(step) : gpu.host(step); }); });
  });
}

TEST(Compare, SetsPhasesOnTheCpuBesideThoseOnTheGpu) {
  const Comparison result = compared(script(10, 9 * ms, false), script(10, ms, true));
  EXPECT_EQ(result.overall.verdict, Verdict::faster);
  EXPECT_EQ(result.phases.at(0).difference.before, 90 * ms);
  EXPECT_NEAR(result.phases.at(0).difference.after, 10 * ms, 100 * us);
  EXPECT_THAT(printed(result, contrast::Format::csv), HasSubstr(R"("phases","'=step|","faster")"));
  EXPECT_THAT(printed(result, contrast::Format::markdown), HasSubstr(R"(| =step\| | 90.0 ms |)"));
}

TEST(Compare, NeedsRepeatsForWhatHappensOnce) {
  const Runs before{script(1, 100 * ms, false), script(1, 101 * ms, false),
                    script(1, 99 * ms, false)};
  const Runs after{script(1, 200 * ms, false)};
  EXPECT_EQ(compared(before[0], after[0]).overall.verdict, Verdict::unclear);
  EXPECT_EQ(compare::compare_runs(before, after, {}).overall.verdict, Verdict::slower);
  EXPECT_EQ(compared(before[0], before[0]).overall.verdict, Verdict::same);
}

TEST(Compare, GivesNoVerdictOnMissingDataOrAnAbsentPhase) {
  compare::Run partial = search(10 * us, 0);
  const compare::Run whole = search(90 * us, 0);
  EXPECT_THROW(compared(whole, partial, "olve"), Error);
  partial.summary.complete = false;
  partial.summary.simulated = true;
  partial.summary.notices = {{"dropped", "5 records were lost.", true}};
  const Comparison result = compared(whole, partial, "solve");
  EXPECT_EQ(result.overall.verdict, Verdict::unclear);
  EXPECT_THAT(printed(result, contrast::Format::text), HasSubstr("5 records were lost"));
  EXPECT_THAT(printed(result, contrast::Format::text), HasSubstr("SIMULATED"));
  EXPECT_THAT(printed(result, contrast::Format::csv), HasSubstr("simulated incomplete"));
}

TEST(Compare, WarnsOfConditionsThatDiffer) {
  compare::Run before = search(10 * us, 0), after = before;
  const auto warnings = [&] {
    std::vector<std::string> ids;
    for (const auto& warning : compared(before, after).warnings) ids.push_back(warning.id);
    return ids;
  };
  before.conditions = {{"a", 1, 1980, 2619}};
  before.description.millicpus = 8000;
  EXPECT_THAT(warnings(), IsEmpty()) << "what is unknown does not differ";
  after.conditions = {{"b", 1, 1965, 2619}};
  EXPECT_THAT(warnings(), IsEmpty());
  after.conditions = {{"b", 1, 1200, 1593, model::Conditions::by_heat, 2}};
  after.description.millicpus = 1500;
  after.summary.devices[0].device.name = "T4";
  EXPECT_THAT(warnings(),
              ElementsAre("gpus", "clocks", "memory-clocks", "throttling", "other-users", "cpus"));
}

TEST(CpuAllotment, IsTheLeastQuotaOfACgroupAndItsAncestors) {
  const TemporaryFolder mount;
  std::filesystem::create_directories(mount.file("job/step"));
  std::filesystem::create_directories(mount.file("cpu/old"));
  mount.write("job/cpu.max", "150000 100000\n");
  mount.write("job/step/cpu.max", "max 100000\n");
  mount.write("cpu/old/cpu.cfs_quota_us", "400000\n");
  mount.write("cpu/old/cpu.cfs_period_us", "100000\n");
  EXPECT_EQ(record::millicpu_quota("0::/job/step\n", mount.path()), 1500);
  EXPECT_EQ(record::millicpu_quota("3:cpuset:/job\n2:cpu,cpuacct:/old\n", mount.path()), 4000);
  EXPECT_EQ(record::millicpu_quota("0::/\n", mount.path()), INT64_MAX);
}

}  // namespace
}  // namespace kernscope::testing
