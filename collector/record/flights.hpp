#pragma once

#include <map>

#include "record/ledger.hpp"
#include "record/site_book.hpp"

namespace kernscope::record {

/// A stream; without one, all of the context.
struct Queue {
  std::int32_t context = model::unknown, stream = model::unknown;

  auto operator<=>(const Queue&) const = default;  // NOLINT(modernize-use-nullptr)
};

/// A call that has put work on the GPU.
struct Flight {
  std::int64_t id = 0;
  model::Ns start = 0;
  Queue queue;
  model::StringId name = 0;  // The kernel's if it is known, or else the call's.
  std::shared_ptr<SiteEntry> entry;
  model::SiteId site = 0;  // In place of the entry, after a checkpoint.

  model::SiteId resolved_site() const { return entry ? entry->site.value_or(0) : site; }
  void keep(Archive& archive);
};

/// Follows one process's GPU work until there is proof of its end: its record, or a wait. A missing
/// record alone proves nothing, as one running kernel holds back those of the kernels before it.
class Flights {
 public:
  void add(Flight flight, const Ledger& ledger);

  /// A wait that began at this time has returned.
  void add_wait(Queue queue, model::Ns start);

  /// CUPTI was made to give up the record of work that had not finished.
  void add_untimed(std::int64_t id);

  /// In the order of their calls on each thread.
  const std::vector<Flight>& unfinished(const Ledger& ledger);

  void keep(Archive& archive);

 private:
  bool is_covered_by_wait(const Flight& flight) const;

  std::vector<Flight> flights_;
  std::vector<std::int64_t> untimed_;
  std::map<Queue, model::Ns> waits_;  // The latest of each.
};

}  // namespace kernscope::record
