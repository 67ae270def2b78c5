#include <tuple>

#include "analysis/analysis.hpp"
#include "analysis/label_groups.hpp"
#include "analysis/range_names.hpp"

namespace kernscope::analysis {
namespace {

bool has(const model::Label& label, std::int32_t flag) {
  return (label.flags & flag) != 0;
}

auto key_of(const RangeNames& names, const model::Label& label) {
  const std::tuple key(names.family(label), label.domain, has(label, model::flag::numbered),
                       has(label, model::flag::unfinished));
  return label.kind == model::Kind::range ? std::optional(key) : std::nullopt;
}

// `step` and `step#3` are summed apart, but share a row.
void merge_namesakes(std::vector<RangeTimes>& rows) {
  const auto key = [](const RangeTimes& row) {
    return std::tie(row.name, row.domain, row.unfinished);
  };
  std::sort(rows.begin(), rows.end(), [&](auto& a, auto& b) { return key(a) < key(b); });
  std::vector<RangeTimes> merged;
  for (RangeTimes& row : rows) {
    if (!merged.empty() && key(merged.back()) == key(row)) {
      merged.back().timing.merge(row.timing);
    } else {
      merged.push_back(std::move(row));
    }
  }
  rows = std::move(merged);
}

class RangeAnalysis final : public Analysis {
 public:
  RangeAnalysis(const model::Catalog& catalog, const RangeNames& names)
      : catalog_(catalog),
        names_(names),
        groups_(catalog, [&](const model::Label& label) { return key_of(names, label); }) {
    for (auto& [label, sum] : groups_.all()) {
      sum.keeps_numbers = has(*label, model::flag::numbered) && !names.counts(*label);
    }
  }

  bool wants(model::Kind kind) const override { return kind == model::Kind::range; }

  void add(const model::Event& event) override {
    Sum& sum = groups_.of(event).sum;
    sum.all.add(event.duration());
    if (!sum.keeps_numbers) return;
    sum.by_number[event.extra].add(event.duration());
    if (sum.by_number.size() > max_numbers_in_names) {
      sum.keeps_numbers = false;
      sum.by_number.clear();
    }
  }

  void finish(Summary& summary) override {
    for (const auto& [label, sum] : groups_.all()) {
      const std::string& domain = catalog_.strings[label->domain];
      const bool unfinished = has(*label, model::flag::unfinished);
      if (!unfinished) summary.totals.ranges += sum.all.count;
      for (const auto& [number, timing] : sum.by_number) {
        const std::string name = catalog_.strings[label->name] + std::to_string(number);
        summary.ranges.push_back({name, domain, unfinished, timing});
      }
      if (!sum.keeps_numbers && sum.all.count > 0) {
        summary.ranges.push_back({names_.shared_name(*label), domain, unfinished, sum.all});
      }
    }
    merge_namesakes(summary.ranges);
    sort_longest_first(summary.ranges);
  }

 private:
  struct Sum {
    Timing all;
    bool keeps_numbers = false;
    std::map<std::int64_t, Timing> by_number;
  };

  const model::Catalog& catalog_;
  const RangeNames& names_;
  LabelGroups<Sum> groups_;
};

}  // namespace

std::unique_ptr<Analysis> range_times(const model::Catalog& catalog, const RangeNames& names) {
  return std::make_unique<RangeAnalysis>(catalog, names);
}

}  // namespace kernscope::analysis
