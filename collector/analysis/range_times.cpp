// A number that ends a range's name may count iterations (`step#11`) or be part of the name
// (`layer2`). It counts if it follows a `#`, or if it takes more values than names plausibly do.
#include <tuple>

#include "analysis/analysis.hpp"
#include "analysis/label_groups.hpp"
#include "analysis/range_names.hpp"

namespace kernscope::analysis {
namespace {

constexpr std::size_t max_numbers_in_names = 200;

bool has(const model::Label& label, std::int32_t flag) {
  return (label.flags & flag) != 0;
}

auto key_of(const model::Label& label) {
  const std::tuple key(label.name, label.domain, has(label, model::flag::numbered),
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
  explicit RangeAnalysis(const model::Catalog& catalog)
      : catalog_(catalog), groups_(catalog, key_of) {
    for (auto& [label, sum] : groups_.all()) {
      sum.keeps_numbers =
          has(*label, model::flag::numbered) && !catalog.strings[label->name].ends_with('#');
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
        summary.ranges.push_back(
            {shared_range_name(catalog_, *label), domain, unfinished, sum.all});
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
  LabelGroups<Sum> groups_;
};

}  // namespace

std::string shared_range_name(const model::Catalog& catalog, const model::Label& label) {
  const std::string& stem = catalog.strings[label.name];
  if (!has(label, model::flag::numbered)) return stem;
  const std::size_t last_letter = stem.find_last_not_of("# ");
  if (!stem.ends_with('#') || last_letter == std::string::npos) return stem + '*';
  return stem.substr(0, last_letter + 1);
}

std::unique_ptr<Analysis> range_times(const model::Catalog& catalog) {
  return std::make_unique<RangeAnalysis>(catalog);
}

}  // namespace kernscope::analysis
