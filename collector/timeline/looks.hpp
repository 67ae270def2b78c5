#pragma once

#include <map>

#include "timeline/rows.hpp"

namespace kernscope::timeline {

Look::Tone tone_of(model::Kind kind, const std::string& name);

/// The looks of a timeline. Those of causes come first, numbered as the causes are.
class Looks {
 public:
  static constexpr auto critical = static_cast<LookId>(std::size(analysis::cause_names));

  explicit Looks(const model::Catalog& catalog);

  std::size_t size() const { return entries_.size(); }
  Look at(LookId id) const;

  /// The kind of row that shows it. A phase's is also seen on a device.
  RowKind home(LookId id) const { return entries_[id].home; }

  /// By look: whether it is a kernel's, a copy's or a call's of this full name.
  std::vector<bool> named(std::string_view name) const;
  bool holds(LookId id, std::string_view text) const;

  LookId of_label(model::LabelId label) const { return of_label_[label]; }

  /// Tells `layer1` from `layer2`, until such a name has taken too many numbers.
  LookId of_range(const model::Event& range);

  LookId add(RowKind home, Look look);
  void set(LookId id, Look look);

 private:
  struct Entry {
    RowKind home = RowKind::stream;
    Look::Tone tone = Look::Tone::named;
    bool is_kernel = false, number_may_name = false;
    model::StringId name = 0;
    std::string text;  // Empty where it follows from the name.
  };

  const std::string& full_name(LookId id) const { return catalog_->strings[entries_[id].name]; }
  void shorten_kernels();

  const model::Catalog* catalog_;
  std::vector<Entry> entries_;
  std::vector<LookId> of_label_;
  std::map<LookId, std::map<std::int64_t, LookId>> by_number_;
};

/// The kind of row that shows a lane's events, if any does.
std::optional<RowKind> row_kind_of(model::Lane lane);

}  // namespace kernscope::timeline
