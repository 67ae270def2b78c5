#include "analysis/analysis.hpp"
#include "analysis/label_groups.hpp"

namespace kernscope::analysis {
namespace {

class CallAnalysis final : public Analysis {
 public:
  explicit CallAnalysis(const model::Catalog& catalog)
      : catalog_(catalog), calls_(catalog, by_name_of(model::Kind::call)) {}

  bool wants(model::Kind kind) const override { return kind == model::Kind::call; }

  void add(const model::Event& event) override {
    if (count_++ == 0) first_start_ = event.start;
    calls_.of(event).sum.add(event.duration());
  }

  void finish(Summary& summary) override {
    for (const auto& [label, timing] : calls_.all()) {
      if (timing.count > 0) summary.calls.push_back({catalog_.strings[label->name], timing});
    }
    sort_longest_first(summary.calls);
    summary.totals.calls = count_;
    if (count_ > 0) summary.totals.before_first_call = first_start_ - catalog_.run.start;
  }

 private:
  const model::Catalog& catalog_;
  LabelGroups<Timing> calls_;
  std::int64_t count_ = 0;
  Ns first_start_ = 0;
};

}  // namespace

std::unique_ptr<Analysis> call_times(const model::Catalog& catalog) {
  return std::make_unique<CallAnalysis>(catalog);
}

}  // namespace kernscope::analysis
