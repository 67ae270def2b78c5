#include <tsl/robin_map.h>

#include <numeric>

#include "analysis/analysis.hpp"
#include "analysis/label_groups.hpp"
#include "analysis/short_names.hpp"

namespace kernscope::analysis {
namespace {

// Durations are multiples of a clock's tick, so their low bits alone would crowd a few buckets.
struct DurationHash {
  std::size_t operator()(Ns duration) const {
    const std::uint64_t mixed = static_cast<std::uint64_t>(duration) * 0x9e3779b97f4a7c15;
    return mixed ^ (mixed >> 32);
  }
};

// How often each duration occurred. That gives an exact median without keeping every launch.
using DurationCounts = tsl::robin_map<Ns, std::int64_t, DurationHash>;

KernelTimes times_of(const DurationCounts& counts) {
  std::vector<std::pair<Ns, std::int64_t>> sorted(counts.begin(), counts.end());
  std::sort(sorted.begin(), sorted.end());
  KernelTimes times;
  for (const auto& [duration, count] : sorted) {
    Ns total = 0;
    if (__builtin_mul_overflow(duration, count, &total)) fail_as_too_large();
    times.timing.merge({count, total, duration, duration});
  }
  const auto ranked = [&](std::int64_t rank) {
    auto entry = sorted.begin();
    while ((rank -= entry->second) >= 0) ++entry;
    return entry->first;
  };
  const std::int64_t launches = times.timing.count;
  times.median = std::midpoint(ranked((launches - 1) / 2), ranked(launches / 2));
  return times;
}

class KernelAnalysis final : public Analysis {
 public:
  explicit KernelAnalysis(const model::Catalog& catalog)
      : catalog_(catalog), kernels_(catalog, by_name_of(model::Kind::kernel)) {}

  bool wants(model::Kind kind) const override { return kind == model::Kind::kernel; }

  void add(const model::Event& event) override { ++kernels_.of(event).sum[event.duration()]; }

  void finish(Summary& summary) override {
    std::vector<KernelTimes>& rows = summary.kernels;
    std::vector<std::string_view> names;
    rows.reserve(kernels_.all().size());
    for (auto& [label, counts] : kernels_.all()) {
      if (counts.empty()) continue;
      rows.push_back(times_of(std::exchange(counts, DurationCounts())));
      rows.back().name = names.emplace_back(catalog_.strings[label->name]);
    }
    std::vector<std::string> shortened = short_names(names);
    for (std::size_t row = 0; row < rows.size(); ++row) {
      rows[row].short_name = std::move(shortened[row]);
    }
    sort_longest_first(rows);
    const Timing all = combined(rows);
    summary.totals.kernels = all.count;
    summary.totals.kernel_time = all.total;
  }

 private:
  const model::Catalog& catalog_;
  LabelGroups<DurationCounts> kernels_;
};

}  // namespace

std::unique_ptr<Analysis> kernel_times(const model::Catalog& catalog) {
  return std::make_unique<KernelAnalysis>(catalog);
}

}  // namespace kernscope::analysis
