// The ledger's part for cuMemCreate and cuMemMap.
#include "analysis/memory/ledger.hpp"

namespace kernscope::analysis {

void MemoryLedger::add_physical(std::map<std::int64_t, Physical>& places, AccountId account) {
  if (event_.value <= 0) return;
  drop(places, event_.extra, event_.extra);
  places[event_.extra] = std::make_shared<Block>(open(account, event_.value, event_));
}

// A handle that is not known is another process's memory.
void MemoryLedger::add_mapping() {
  drop(process_->mappings, event_.extra, event_.extra);
  const auto known = process_->handles.find(event_.value);
  if (known != process_->handles.end()) process_->mappings[event_.extra] = known->second;
}

// One call may unmap many neighbours.
void MemoryLedger::unmap() {
  std::int64_t end = 0;
  if (event_.value <= 0 || __builtin_add_overflow(event_.extra, event_.value, &end)) return;
  drop(process_->mappings, event_.extra, end - 1);
}

void MemoryLedger::drop(std::map<std::int64_t, Physical>& places, std::int64_t first,
                        std::int64_t last) {
  for (auto place = places.lower_bound(first); place != places.end() && place->first <= last;
       place = places.erase(place)) {
    if (place->second.use_count() == 1) close(*place->second);
  }
}

}  // namespace kernscope::analysis
