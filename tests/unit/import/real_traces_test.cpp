// The real traces, against totals and tables that were made without kernscope.
#include <gmock/gmock.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "imported.hpp"
#include "model/names.hpp"
#include "testing/files.hpp"
#include "testing/table.hpp"

namespace kernscope::testing {
namespace {

using model::Kind;

std::string trace(const std::string& name) {
  return shared_file("traces/" + name);
}

std::vector<std::int64_t> totals_of(const Imported& file) {
  std::int64_t kernel_ns = 0, copy_bytes = 0, busy_ns = 0;
  std::map<Kind, std::int64_t> counts;
  std::map<model::DeviceId, model::Ns> busy_until;
  for (const model::Event& event : file.events) {
    const model::Label& label = file.catalog.label(event);
    if ((label.flags & model::flag::unfinished) == 0) ++counts[label.kind];
    if (label.kind == Kind::kernel) kernel_ns += event.duration();
    if (label.kind == Kind::copy) copy_bytes += event.value;
    if (!runs_on_gpu(label.kind)) continue;
    model::Ns& until = busy_until[file.catalog.track(event).device];
    busy_ns += std::max(until, event.end) - std::max(until, event.start);
    until = std::max(until, event.end);
  }
  return {counts[Kind::kernel], kernel_ns,          counts[Kind::copy],  copy_bytes,
          counts[Kind::memset], counts[Kind::call], counts[Kind::range], busy_ns};
}

TEST(RealTraces, TotalsMatchToTheNanosecond) {
  SKIP_WITHOUT_SHARED_DATA();
  std::vector<Row> rows = read_table(trace("expected.tsv"), '\t');
  rows.erase(rows.begin());
  ASSERT_GE(rows.size(), 32U);
  for (const Row& row : rows) {
    std::vector<std::int64_t> expected;
    for (std::size_t column = 1; column < row.size(); ++column) {
      expected.push_back(std::stoll(row[column]));
    }
    if (row[0] == "nsys/saxpy-mpi-a100.sqlite") expected[5] -= 38;  // Calls that it lists twice.
    const Imported file(trace(row[0]));
    EXPECT_EQ(totals_of(file), expected) << row[0];
    EXPECT_EQ(file.catalog.complete(), row[0] != "kineto/range-profiler.json.gz") << row[0];
    EXPECT_EQ(file.notice("unknown-events"), "") << row[0];
  }
}

// Count, total, least and most, by name.
using Summary = std::map<std::string, std::array<std::int64_t, 4>>;

void accumulate(Summary& summary, const std::string& name, std::array<std::int64_t, 4> part) {
  const auto [entry, added] = summary.try_emplace(name, part);
  auto& [count, total, least, most] = entry->second;
  if (added) return;
  count += part[0];
  total += part[1];
  least = std::min(least, part[2]);
  most = std::max(most, part[3]);
}

Summary summary_of(const Imported& file, const std::set<Kind>& kinds) {
  Summary summary;
  for (const model::Event& event : file.events) {
    if (!kinds.contains(file.catalog.label(event).kind)) continue;
    const model::Ns time = event.duration();
    accumulate(summary, file.catalog.full_name(event), {1, time, time, time});
  }
  return summary;
}

// The rows that are only on one side, which reads better than two whole tables.
void expect_same(const Summary& found, const Summary& expected, const std::string& report) {
  Summary surplus, missing;
  std::ranges::set_difference(found, expected, std::inserter(surplus, surplus.end()));
  std::ranges::set_difference(expected, found, std::inserter(missing, missing.end()));
  EXPECT_EQ(surplus, missing) << report;
}

// NVIDIA's tools keep the version of a driver call, and have their own words for copies.
std::string our_spelling(std::string name) {
  const std::map<std::string, std::string> copies = {
      {"[CUDA memcpy Host-to-Device]", "memcpy HtoD"},
      {"[CUDA memcpy Device-to-Host]", "memcpy DtoH"},
      {"[CUDA memcpy Device-to-Device]", "memcpy DtoD"},
      {"[CUDA memcpy Unified Host-to-Device]", "memcpy migration HtoD"},
      {"[CUDA memcpy Unified Device-to-Host]", "memcpy migration DtoH"}};
  if (copies.contains(name)) return copies.at(name);
  if (name.starts_with("[CUDA ")) return name.substr(6, name.size() - 7);
  if (name.starts_with("cu") && name.find('(') == std::string::npos) {
    name = name.substr(0, std::min(name.find("_v"), name.find("_pt")));
  }
  return name;
}

// Each of NVIDIA's reports that has this ending, with the trace that it was made from.
std::map<std::string, std::string> references(const std::string& tool, const std::string& ending) {
  std::map<std::string, std::string> found;
  for (const auto& entry : std::filesystem::directory_iterator(trace(tool))) {
    const std::string name = entry.path().filename();
    const std::string report =
        entry.path().parent_path() / "reference" / name.substr(0, name.find('.')).append(ending);
    if (exists(report)) found[report] = entry.path();
  }
  return found;
}

void expect_nsys_report(const std::string& ending, const std::set<Kind>& kinds, std::size_t files) {
  const auto reports = references("nsys", ending);
  EXPECT_GE(reports.size(), files);
  for (const auto& [report, path] : reports) {
    std::vector<Row> rows = read_table(report, ',');
    rows.erase(rows.begin());
    Summary expected;
    for (const Row& row : rows) {
      // In this file a call's first row is its backtrace copies, which take a little longer.
      if (path.ends_with("saxpy-mpi-a100.sqlite")) expected.erase(row[8]);
      accumulate(expected, our_spelling(row[8]),
                 {std::stoll(row[2]), std::stoll(row[1]), std::stoll(row[5]), std::stoll(row[6])});
    }
    expect_same(summary_of(Imported(path), kinds), expected, report);
  }
}

TEST(RealTraces, KernelsCopiesAndCallsMatchNsysStats) {
  SKIP_WITHOUT_SHARED_DATA();
  expect_nsys_report(".cuda_gpu_kern_sum.csv", {Kind::kernel}, 10);
  expect_nsys_report(".cuda_gpu_mem_time_sum.csv", {Kind::copy, Kind::memset}, 8);
  expect_nsys_report(".cuda_api_sum.csv", {Kind::call}, 10);
}

// nvprof's demangler has its own spelling for templates, and gives up on lambdas. Such a row takes
// the name of the kernel that has its times, if its text holds that kernel's bare name.
std::string template_name(const std::string& theirs, const std::array<std::int64_t, 4>& times,
                          const Summary& ours) {
  for (const auto& [name, our_times] : ours) {
    const std::string stem = name.substr(0, name.find('<'));
    const std::string bare = stem.substr(stem.find_last_of(": ") + 1);
    if (our_times == times && theirs.find(bare) != std::string::npos) return name;
  }
  return theirs;
}

TEST(RealTraces, KernelsCopiesAndCallsMatchNvprof) {
  SKIP_WITHOUT_SHARED_DATA();
  const auto reports = references("nvprof", ".summary.csv");
  EXPECT_GE(reports.size(), 5U);
  for (const auto& [report, path] : reports) {
    const Summary found =
        summary_of(Imported(path), {Kind::kernel, Kind::copy, Kind::memset, Kind::call});
    Summary expected;
    for (const Row& row : read_table(report, ',')) {
      if (row[0] != "GPU activities" && row[0] != "API calls") continue;
      const std::array<std::int64_t, 4> times = {std::stoll(row[3]), std::stoll(row[2]),
                                                 std::stoll(row[5]), std::stoll(row[6])};
      const bool is_template = row[7].find('<') != std::string::npos || row[7].starts_with("_Z");
      accumulate(expected, is_template ? template_name(row[7], times, found) : our_spelling(row[7]),
                 times);
    }
    expect_same(found, expected, report);
  }
}

TEST(RealTraces, PagingMatchesNvprof) {
  SKIP_WITHOUT_SHARED_DATA();
  const Imported file(trace("nvprof/managed-memory-gtx1080.nvprof"));
  Summary paging = summary_of(file, {Kind::paging});
  EXPECT_THAT(paging["migration HtoD"],
              ::testing::ElementsAre(765, 3289376, ::testing::_, ::testing::_));
  EXPECT_THAT(paging["GPU page faults"],
              ::testing::ElementsAre(46, 10887616, ::testing::_, ::testing::_));
  EXPECT_EQ(paging["CPU page fault"][0], 118);
  std::int64_t migrated = 0;
  for (const model::Event& event : file.of(Kind::paging)) {
    if (file.catalog.label(event).direction != model::Direction::unspecified)
      migrated += event.value;
  }
  EXPECT_EQ(migrated, 32833536);
}

TEST(RealTraces, TheRunStartsLongBeforeItsFirstCall) {
  SKIP_WITHOUT_SHARED_DATA();
  const Imported file(trace("nsys/bfs-road-usa-rtx4090.sqlite.gz"));
  const model::Run& run = file.catalog.run;
  EXPECT_NEAR(static_cast<double>(run.end - run.start), 14.7e9, 0.05e9);
  EXPECT_NEAR(static_cast<double>(file.of(Kind::call).front().start - run.start), 12.1e9, 0.05e9);
  ASSERT_EQ(file.catalog.devices.size(), 1U);
  EXPECT_EQ(file.catalog.devices[0].name, "NVIDIA GeForce RTX 4090");
  EXPECT_EQ(file.catalog.devices[0].multiprocessors, 128);
}

}  // namespace
}  // namespace kernscope::testing
