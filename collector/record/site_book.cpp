#include "record/site_book.hpp"

#include <utility>

#include "record/destination.hpp"

namespace kernscope::record {
namespace {

constexpr std::size_t max_entries = 64 * 1024, max_waiting_events = 1024 * 1024;

}  // namespace

const std::shared_ptr<SiteEntry>& SiteBook::entry_for(Slot& slot) {
  if (slot.site) return slot.site;
  if (entries_.size() == max_entries) entries_.clear();
  std::shared_ptr<SiteEntry>& entry = entries_[slot.text];
  if (!entry) {
    entry = std::make_shared<SiteEntry>();
    queued_.texts.push_back(slot.text);
    queued_.entries.push_back(entry);
  }
  return slot.site = entry;
}

void SiteBook::add(model::Event event, model::Label label, SiteEntry* entry) {
  if (entry != nullptr && !entry->site) {
    entry->waiting.emplace_back(event, label);
    if (++waiting_events_ == max_waiting_events) settle(true);
    return;
  }
  if (entry != nullptr) label.site = entry->site.value_or(0);
  if (label.kind == model::Kind::clock_read && label.site == 0) return;
  event.label = destination_.builder.label(label);
  destination_.add(event);
}

void SiteBook::settle(bool all) {
  do {
    if (results_.valid()) {
      if (!all && results_.wait_for(std::chrono::seconds(0)) == std::future_status::timeout) return;
      take_results();
    }
    if (queued_.texts.empty()) return;
    running_ = std::exchange(queued_, {});
    // The second policy serves where no thread can be had.
    results_ = std::async(std::launch::async | std::launch::deferred, [this] {
      std::vector<Places> results;
      results.reserve(running_.texts.size());
      for (const std::string& text : running_.texts) results.push_back(resolver_.resolve(text));
      return results;
    });
  } while (all);
}

void SiteBook::take_results() {
  const std::vector<Places> results = results_.get();
  for (std::size_t index = 0; index < results.size(); ++index) {
    SiteEntry& entry = *running_.entries[index];
    entry.site = intern(results[index]);
    waiting_events_ -= entry.waiting.size();
    for (const auto& [event, label] : std::exchange(entry.waiting, {})) add(event, label, &entry);
  }
}

model::SiteId SiteBook::intern(const Places& places) {
  model::Builder& builder = destination_.builder;
  model::SiteId site = 0;
  for (auto place = places.rbegin(); place != places.rend(); ++place) {
    site = builder.site({builder.string(place->file), place->line, builder.string(place->function),
                         site, place->ordinal});
  }
  return site;
}

}  // namespace kernscope::record
