#pragma once

#include "analysis/memory/accounts.hpp"
#include "analysis/time/names.hpp"

namespace kernscope::analysis {

/// Sums one account's live allocations by origin, now and as they were at its peak. A sum is put
/// aside when it first changes after a peak, so a new peak costs nothing.
class Holders {
 public:
  /// Cheap to make and to compare; the texts belong to the catalog and to the trees.
  struct Source {
    model::StringId call = 0;
    model::SiteId site = 0;
    const std::string* phase = nullptr;
    const std::string* framework_op = nullptr;

    bool operator<(const Source& other) const {
      return std::tie(call, site, phase, framework_op) <
             std::tie(other.call, other.site, other.phase, other.framework_op);
    }
  };

  Holders(const model::Catalog& catalog, const Names& names) : catalog_(catalog), names_(names) {}

  HolderId id_of(Source source);
  void add(HolderId holder, std::int64_t bytes, std::int64_t allocations);
  void mark_peak() { ++peaks_; }
  model::StringId call_of(HolderId holder) const { return sums_[holder].source.call; }

  // The largest first.
  std::vector<Holder> now() const { return listed(false); }
  std::vector<Holder> at_peak() const { return listed(true); }

  Origin origin_of(const Source& source) const;

 private:
  struct Amount {
    std::int64_t bytes = 0, allocations = 0;
  };
  struct Sum {
    Source source;
    Amount now, then;
    std::int64_t peaks = 0;  // How many there had been when it last changed.
  };

  std::vector<Holder> listed(bool at_peak) const;

  const model::Catalog& catalog_;
  const Names& names_;
  std::map<Source, HolderId> ids_;
  std::vector<Sum> sums_{Sum{}};
  std::int64_t peaks_ = 0;
};

}  // namespace kernscope::analysis
