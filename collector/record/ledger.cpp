#include "record/ledger.hpp"

#include <algorithm>

namespace kernscope::record {
namespace {

constexpr std::uint8_t by_callback = 1, by_record = 2, call_kept = 4, waits_surely = 8,
                       waits_perhaps = 16, has_gpu_record = 32, is_orphan = 64;
constexpr std::uint8_t any_call = by_callback | by_record;

constexpr std::int64_t recent_pages = 1024;
constexpr std::size_t max_pages = 2 * recent_pages;

}  // namespace

std::int64_t Ledger::widen(std::uint32_t id) {
  if (id == 0) return 0;
  if (latest_id_ == 0) latest_id_ = id;
  const std::int64_t wide =
      latest_id_ + static_cast<std::int32_t>(id - static_cast<std::uint32_t>(latest_id_));
  latest_id_ = std::max(latest_id_, wide);
  return wide;
}

const Ledger::Page* Ledger::find_page(std::int64_t number) const {
  if (cached_page_ != nullptr && number == cached_number_) return cached_page_;
  const auto page = pages_.find(number);
  if (page == pages_.end()) return nullptr;
  cached_number_ = number;
  return cached_page_ = &page->second;
}

// Null for an id so old that it has been forgotten.
Ledger::Page* Ledger::page_for(std::int64_t id) {
  const std::int64_t number = id >> page_bits;
  if (const Page* page = find_page(number)) return const_cast<Page*>(page);
  if (number < forgotten_below_) return nullptr;
  if (pages_.size() >= recent_pages) forget_old_pages();
  return &pages_[number];
}

void Ledger::forget_old_pages() {
  cached_page_ = nullptr;
  forgotten_below_ = pages_.rbegin()->first - recent_pages + 1;
  for (auto page = pages_.begin(); page->first < forgotten_below_;) {
    page = page->second.waiting == 0 || pages_.size() >= max_pages ? pages_.erase(page) : ++page;
  }
}

bool Ledger::add_call(std::int64_t id, bool from_record, Expect expect, bool kept) {
  Page* page = id != 0 ? page_for(id) : nullptr;
  if (page == nullptr) return true;
  std::uint8_t& state = page->states[id % page->states.size()];
  // Two callbacks with one id are driver calls within one runtime call that is not traced.
  if ((state & (from_record ? any_call : by_record)) != 0) return false;
  state |= (from_record ? by_record : by_callback) | (kept ? call_kept : 0);
  if ((state & is_orphan) != 0) --counts_.orphans;
  state &= ~is_orphan;

  if (!kept || expect == Expect::nothing) return true;
  const bool surely = expect == Expect::surely;
  if (surely) ++counts_.launches;
  if ((state & (has_gpu_record | waits_surely | waits_perhaps)) == 0) {
    state |= surely ? waits_surely : waits_perhaps;
    ++(surely ? counts_.launches_waiting : counts_.others_waiting);
    ++page->waiting;
  }
  return true;
}

std::uint8_t Ledger::state_of(std::int64_t id) const {
  const Page* page = find_page(id >> page_bits);
  return page != nullptr ? page->states[id % page->states.size()] : 0;
}

bool Ledger::has_call(std::int64_t id) const {
  return (state_of(id) & any_call) != 0;
}

bool Ledger::is_waiting(std::int64_t id) const {
  return (state_of(id) & (waits_surely | waits_perhaps)) != 0;
}

bool Ledger::add_gpu_record(std::int64_t id, bool kept_by_time) {
  ++counts_.gpu_records;
  if (id == 0) {
    if (kept_by_time) ++counts_.orphans;
    latest_orphan_ = id;
  }
  Page* page = id != 0 ? page_for(id) : nullptr;
  if (page == nullptr) return kept_by_time;
  std::uint8_t& state = page->states[id % page->states.size()];
  if ((state & (waits_surely | waits_perhaps)) != 0) {
    --((state & waits_surely) != 0 ? counts_.launches_waiting : counts_.others_waiting);
    --page->waiting;
  }
  state = (state & ~(waits_surely | waits_perhaps)) | has_gpu_record;
  if ((state & any_call) != 0) return (state & call_kept) != 0;
  latest_orphan_ = id;
  if (kept_by_time && (state & is_orphan) == 0) {
    state |= is_orphan;
    ++counts_.orphans;
  }
  return kept_by_time;
}

}  // namespace kernscope::record
