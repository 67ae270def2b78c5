#include <unordered_map>

#include "analysis/analysis.hpp"

namespace kernscope::analysis {
namespace {

/// Needs no events: it regroups the rows of kernels, copies and memsets.
class StageAnalysis final : public Analysis {
 public:
  StageAnalysis(const model::Catalog& catalog, const std::vector<Stage>& stages) {
    for (std::size_t index = 0; index < stages.size(); ++index) {
      const model::Label& label = catalog.labels[index];
      if (!model::runs_on_gpu(label.kind)) continue;
      (label.kind == model::Kind::kernel ? of_kernel_ : of_copy_)[catalog.strings[label.name]] =
          stages[index];
    }
  }

  bool wants(model::Kind /*kind*/) const override { return false; }
  void add(const model::Event& /*event*/) override {}

  void finish(Summary& summary) override {
    for (KernelTimes& kernel : summary.kernels) {
      kernel.stage = of_kernel_.at(kernel.name);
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

  std::unordered_map<std::string_view, Stage> of_kernel_, of_copy_;
  std::array<Sum, std::size(stage_names)> sums_;
};

}  // namespace

std::unique_ptr<Analysis> stage_times(const model::Catalog& catalog,
                                      const std::vector<Stage>& stages) {
  return std::make_unique<StageAnalysis>(catalog, stages);
}

}  // namespace kernscope::analysis
