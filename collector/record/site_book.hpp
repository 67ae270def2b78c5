#pragma once

#include <future>
#include <unordered_map>

#include "record/records.hpp"
#include "record/sites/resolver.hpp"

namespace kernscope::record {

class Destination;

/// One stack that libtrace has described.
struct SiteEntry {
  std::optional<model::SiteId> site;  // Once it is resolved; 0 if no frame is the user's.
  std::vector<std::pair<model::Event, model::Label>> waiting;
};

/// Gives events their sites. Debug information can take seconds to read, so another thread does
/// that, and only the events of new stacks wait for it.
class SiteBook {
 public:
  explicit SiteBook(Destination& destination) : destination_(destination) {}

  const std::shared_ptr<SiteEntry>& entry_for(Slot& slot);

  /// Passes the event on under this label, now or later. `entry` may be null. A clock read that
  /// turns out not to be the user's is dropped.
  void add(model::Event event, model::Label label, SiteEntry* entry);

  /// Passes on the events whose sites have been resolved; with `all`, it waits for the rest.
  void settle(bool all);

  /// Whether no event waits here. Stack samples wait elsewhere, and bring new stacks all the time.
  bool is_settled() const { return waiting_events_ == 0; }

 private:
  struct Batch {
    std::vector<std::string> texts;
    std::vector<std::shared_ptr<SiteEntry>> entries;
  };

  void take_results();
  model::SiteId intern(const Places& places);

  Destination& destination_;
  std::unordered_map<std::string, std::shared_ptr<SiteEntry>> entries_;
  std::size_t waiting_events_ = 0;
  Batch queued_, running_;
  Resolver resolver_;
  std::future<std::vector<Places>> results_;  // Last, as its destructor waits for the thread.
};

}  // namespace kernscope::record
