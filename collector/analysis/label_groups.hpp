#pragma once

#include <map>
#include <optional>
#include <type_traits>
#include <vector>

#include "model/catalog.hpp"

namespace kernscope::analysis {

/// One Sum for all the labels that share a key, so that an event finds its own with no search.
template <typename Sum>
class LabelGroups {
 public:
  struct Group {
    const model::Label* label;  // The first with this key.
    Sum sum;
  };

  /// `key_of` gives an optional key: nothing for a label that belongs to no group.
  template <typename KeyOf>
  LabelGroups(const model::Catalog& catalog, const KeyOf& key_of) {
    using Key = typename std::invoke_result_t<KeyOf, model::Label>::value_type;
    std::map<Key, std::uint32_t> index;
    for (const model::Label& label : catalog.labels) {
      group_of_.push_back(0);
      const auto key = key_of(label);
      if (!key) continue;
      // Names mostly come in the order of their ids, which makes the hint right.
      const auto next = static_cast<std::uint32_t>(groups_.size());
      group_of_.back() = index.try_emplace(index.end(), *key, next)->second;
      if (group_of_.back() == next) groups_.push_back({&label, {}});
    }
  }

  Group& of(const model::Event& event) { return groups_[group_of_[event.label]]; }
  std::vector<Group>& all() { return groups_; }

 private:
  std::vector<std::uint32_t> group_of_;
  std::vector<Group> groups_;
};

/// The key for one group of each name.
inline auto by_name_of(model::Kind kind) {
  return [kind](const model::Label& label) {
    return label.kind == kind ? std::optional(label.name) : std::nullopt;
  };
}

}  // namespace kernscope::analysis
