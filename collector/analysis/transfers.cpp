#include <tuple>

#include "analysis/analysis.hpp"
#include "analysis/label_groups.hpp"

namespace kernscope::analysis {
namespace {

using model::Kind;

bool is_transfer(Kind kind) {
  return kind == Kind::copy || kind == Kind::memset || kind == Kind::paging;
}

auto key_of(const model::Label& label) {
  const std::tuple key(label.kind, label.name, label.direction, label.source, label.target);
  return is_transfer(label.kind) ? std::optional(key) : std::nullopt;
}

class TransferAnalysis final : public Analysis {
 public:
  explicit TransferAnalysis(const model::Catalog& catalog)
      : catalog_(catalog), groups_(catalog, key_of) {}

  bool wants(Kind kind) const override { return is_transfer(kind); }

  void add(const model::Event& event) override {
    Sum& sum = groups_.of(event).sum;
    sum.timing.add(event.duration());
    sum.batches.add(event.duration());
    accumulate(sum.value, event.value);
  }

  void finish(Summary& summary) override {
    for (const auto& [label, sum] : groups_.all()) {
      if (sum.timing.count == 0) continue;
      Transfers row{catalog_.strings[label->name], label->direction, label->source, label->target,
                    sum.timing};
      row.batches = sum.batches;
      const bool paging = label->kind == Kind::paging;
      const bool faults = paging && label->direction == model::Direction::unspecified;
      (faults ? row.faults : row.bytes) = sum.value;
      auto& rows =
          paging ? summary.paging : (label->kind == Kind::copy ? summary.copies : summary.memsets);
      rows.push_back(std::move(row));
    }
    for (auto* rows : {&summary.copies, &summary.memsets, &summary.paging}) {
      sort_longest_first(*rows);
    }
    summary.totals.copies = combined(summary.copies).count;
    summary.totals.memsets = combined(summary.memsets).count;
    for (const Transfers& row : summary.copies) accumulate(summary.totals.copy_bytes, row.bytes);
  }

 private:
  struct Sum {
    Timing timing;
    Batches batches;
    std::int64_t value = 0;
  };

  const model::Catalog& catalog_;
  LabelGroups<Sum> groups_;
};

}  // namespace

std::unique_ptr<Analysis> transfers(const model::Catalog& catalog) {
  return std::make_unique<TransferAnalysis>(catalog);
}

}  // namespace kernscope::analysis
