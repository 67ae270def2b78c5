#include <tsl/robin_map.h>

#include <numeric>
#include <utility>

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

using Counted = std::vector<std::pair<Ns, std::int64_t>>;

/// How often each duration occurred. That gives an exact median without keeping every launch.
class DurationCounts {
 public:
  void add(Ns duration) {
    batch_.push_back(duration);
    // With many kernels taking turns, counting one launch at a time would miss the cache each time.
    if (batch_.size() < std::max(min_batch, counts_.size())) return;
    for (const Ns batched : batch_) ++counts_[batched];
    batch_.clear();
  }

  /// Shortest first. A duration may be listed more than once.
  Counted sorted() const {
    Counted all(counts_.begin(), counts_.end());
    for (const Ns duration : batch_) all.emplace_back(duration, 1);
    std::sort(all.begin(), all.end());
    return all;
  }

 private:
  static constexpr std::size_t min_batch = 64;

  tsl::robin_map<Ns, std::int64_t, DurationHash> counts_;
  std::vector<Ns> batch_;
};

KernelTimes times_of(const Counted& sorted) {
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

  void add(const model::Event& event) override {
    Durations& durations = kernels_.of(event).sum;
    durations.counts.add(event.duration());
    durations.batches.add(event.duration());
  }

  void finish(Summary& summary) override {
    std::vector<KernelTimes>& rows = summary.kernels;
    std::vector<std::string_view> names;
    rows.reserve(kernels_.all().size());
    for (auto& [label, durations] : kernels_.all()) {
      const Counted sorted = std::exchange(durations.counts, DurationCounts()).sorted();
      if (sorted.empty()) continue;
      rows.push_back(times_of(sorted));
      rows.back().batches = std::move(durations.batches);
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
  struct Durations {
    DurationCounts counts;
    Batches batches;
  };

  const model::Catalog& catalog_;
  LabelGroups<Durations> kernels_;
};

}  // namespace

std::unique_ptr<Analysis> kernel_times(const model::Catalog& catalog) {
  return std::make_unique<KernelAnalysis>(catalog);
}

}  // namespace kernscope::analysis
