#include <utility>

#include "analysis/analysis.hpp"
#include "analysis/duration_counts.hpp"
#include "analysis/label_groups.hpp"
#include "analysis/short_names.hpp"

namespace kernscope::analysis {
namespace {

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
      rows.push_back({.timing = timing_of(sorted)});
      rows.back().median = median_duration(sorted, rows.back().timing.count);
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
