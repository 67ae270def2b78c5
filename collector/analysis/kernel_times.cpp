#include <utility>

#include "analysis/analysis.hpp"
#include "analysis/duration_counts.hpp"
#include "analysis/label_groups.hpp"
#include "analysis/short_names.hpp"

namespace kernscope::analysis {
namespace {

class KernelAnalysis final : public Analysis {
 public:
  KernelAnalysis(const model::Catalog& catalog, KernelRows& rows)
      : catalog_(catalog), rows_(rows), kernels_(catalog, by_name_of(model::Kind::kernel)) {}

  bool wants(model::Kind kind) const override { return kind == model::Kind::kernel; }

  void add(const model::Event& event) override {
    Durations& durations = kernels_.of(event).sum;
    durations.counts.add(event.duration());
    durations.batches.add(event.duration());
  }

  void finish(Summary& summary) override {
    std::vector<Sum> sums = take_sums();
    std::vector<std::string_view> names;
    names.reserve(sums.size());
    for (const Sum& sum : sums) names.emplace_back(catalog_.strings[sum.name]);
    std::vector<std::string> shortened = short_names(names);

    std::vector<std::int32_t> row_of_name(catalog_.strings.size(), model::unknown);
    summary.kernels.reserve(sums.size());
    for (const std::size_t index : longest_first(sums, names)) {
      Sum& sum = sums[index];
      row_of_name[sum.name] = static_cast<std::int32_t>(summary.kernels.size());
      summary.kernels.push_back({.name = std::string(names[index]),
                                 .short_name = std::move(shortened[index]),
                                 .timing = sum.timing,
                                 .median = sum.median,
                                 .batches = std::move(sum.batches)});
    }
    for (const model::Label& label : catalog_.labels) {
      rows_.push_back(label.kind == model::Kind::kernel ? row_of_name[label.name] : model::unknown);
    }
    const Timing all = combined(summary.kernels);
    summary.totals.kernels = all.count;
    summary.totals.kernel_time = all.total;
  }

 private:
  struct Durations {
    DurationCounts counts;
    Batches batches;
  };
  struct Sum {
    model::StringId name;
    Timing timing;
    Ns median;
    Batches batches;
  };

  // Of the kernels that ran.
  std::vector<Sum> take_sums() {
    std::vector<Sum> sums;
    sums.reserve(kernels_.all().size());
    for (auto& [label, durations] : std::exchange(kernels_.all(), {})) {
      const Counted sorted = durations.counts.sorted();
      if (sorted.empty()) continue;
      const Timing timing = timing_of(sorted);
      sums.push_back({label->name, timing, median_duration(sorted, timing.count),
                      std::move(durations.batches)});
    }
    return sums;
  }

  // The order of sort_longest_first, as indexes, since there may be a million rows to move.
  static std::vector<std::size_t> longest_first(const std::vector<Sum>& sums,
                                                const std::vector<std::string_view>& names) {
    struct Key {
      Ns total;
      std::size_t index;
    };
    std::vector<Key> keys;
    keys.reserve(sums.size());
    for (const Sum& sum : sums) keys.push_back({sum.timing.total, keys.size()});
    std::ranges::stable_sort(keys, [&](const Key& a, const Key& b) {
      return a.total != b.total ? a.total > b.total : names[a.index] < names[b.index];
    });
    std::vector<std::size_t> order;
    order.reserve(keys.size());
    for (const Key& key : keys) order.push_back(key.index);
    return order;
  }

  const model::Catalog& catalog_;
  KernelRows& rows_;
  LabelGroups<Durations> kernels_;
};

}  // namespace

std::unique_ptr<Analysis> kernel_times(const model::Catalog& catalog, KernelRows& rows) {
  return std::make_unique<KernelAnalysis>(catalog, rows);
}

}  // namespace kernscope::analysis
