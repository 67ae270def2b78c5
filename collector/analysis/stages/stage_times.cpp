#include <unordered_map>

#include "analysis/analysis.hpp"

namespace kernscope::analysis {
namespace {

/// Needs no events: it regroups the rows of kernels, copies and memsets.
class StageAnalysis final : public Analysis {
 public:
  StageAnalysis(const model::Catalog& catalog, const std::vector<Stage>& stages,
                const KernelRows& rows)
      : stages_(stages), kernel_rows_(rows) {
    for (std::size_t index = 0; index < stages.size(); ++index) {
      const model::Label& label = catalog.labels[index];
      if (label.kind != model::Kind::copy && label.kind != model::Kind::memset) continue;
      of_copy_[catalog.strings[label.name]] = stages[index];
    }
  }

  bool wants(model::Kind /*kind*/) const override { return false; }
  void add(const model::Event& /*event*/) override {}

  void finish(Summary& summary) override {
    for (std::size_t label = 0; label < stages_.size(); ++label) {
      const std::int32_t row = kernel_rows_[label];
      if (row != model::unknown) summary.kernels[row].stage = stages_[label];
    }
    for (const KernelTimes& kernel : summary.kernels) {
      add(kernel.stage, kernel.short_name, kernel.timing);
    }
    for (const auto* rows : {&summary.copies, &summary.memsets}) {
      for (const Transfers& row : *rows) add(of_copy_.at(row.name), row.name, row.timing);
    }
    for (Sum& sum : sums_) {
      if (sum.row.timing.count > 0) summary.stages.push_back(std::move(sum.row));
    }
    sort_longest_first(summary.stages);
  }

 private:
  struct Sum {
    StageTimes row;
    Ns longest = -1;
  };

  void add(Stage stage, const std::string& name, const Timing& timing) {
    const auto index = static_cast<std::size_t>(stage);
    auto& [row, longest] = sums_[index];
    row.name = stage_names[index];
    row.timing.merge(timing);
    if (timing.total <= longest) return;
    longest = timing.total;
    row.longest = name;
  }

  const std::vector<Stage>& stages_;
  const KernelRows& kernel_rows_;
  std::unordered_map<std::string_view, Stage> of_copy_;
  std::array<Sum, std::size(stage_names)> sums_;
};

}  // namespace

std::unique_ptr<Analysis> stage_times(const model::Catalog& catalog,
                                      const std::vector<Stage>& stages, const KernelRows& rows) {
  return std::make_unique<StageAnalysis>(catalog, stages, rows);
}

}  // namespace kernscope::analysis
