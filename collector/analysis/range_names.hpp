// A number in a range's name may count iterations (`step#11`, `aten::add, seq = 5`) or be part of
// the name (`layer2`). It counts if it follows a final `#`, or takes more values than names do.
#pragma once

#include <tsl/robin_map.h>

#include <string>

#include "model/catalog.hpp"

namespace kernscope::analysis {

inline constexpr std::size_t max_numbers_in_names = 200;

class RangeNames {
 public:
  explicit RangeNames(const model::Catalog& catalog);

  /// The same for labels whose names differ only in numbers that count, the final one aside.
  model::StringId family(const model::Label& label) const { return families_[label.name]; }

  /// Whether it has numbers that count, as far as the name alone shows.
  bool counts(const model::Label& label) const;

  /// Whether some name has a final number of which only the ranges can show if it counts.
  bool has_doubtful_numbers() const;

  /// The one name for all its ranges: `step` for `step#11`, and `batch *` for `batch 11`.
  std::string shared_name(const model::Label& label) const;

 private:
  const model::Catalog& catalog_;
  std::vector<model::StringId> families_;                  // By string.
  tsl::robin_map<model::StringId, std::string> patterns_;  // Of the families with many members.
};

}  // namespace kernscope::analysis
