#pragma once

#include <cstring>
#include <string_view>

#include "spool/records.hpp"
#include "spool/text_hash.hpp"
#include "trace/guest.hpp"
#include "trace/spool_file.hpp"

namespace kernscope::trace {

struct HashedText {
  HashedText() = default;
  explicit HashedText(std::string_view view) : text(view), hash(spool::text_hash(view)) {}
  explicit HashedText(const char* c_string)
      : HashedText(std::string_view(c_string != nullptr ? c_string : "")) {}

  std::string_view text;
  std::uint64_t hash = 0;
};

/// Appends records to chunks of its own. One thread at a time uses it, so it takes no lock, and it
/// neither allocates nor formats.
class Writer {
 public:
  /// Also makes it forget its chunk and its texts, as the child of a fork must.
  void start(std::uint32_t id, std::int32_t thread);

  /// Tells the collector that no more will come.
  void finish();

  /// `size` may leave out the last fields. A record that finds no room is counted as dropped.
  template <typename Record>
  void write(const Record& record, std::size_t size = sizeof(Record)) {
    static_assert(sizeof(Record) % 8 == 0);
    const Busy busy;
    if (std::byte* place = reserve(size)) [[likely]] {
      std::memcpy(place, &record, size);
      publish(place, size);
    } else {
      count_dropped_record();
    }
  }

  /// Every push and pop goes through here. A new page of the spool costs more than all else that
  /// they do, so in a quick succession they take their brief form.
  void write_edge(spool::Head head, spool::Tick tick, std::int64_t payload = 0) {
    const Busy busy;
    const spool::Tick ticks = tick - last_edge_;
    if (head.flags != 0 || ticks > spool::max_brief_ticks || cursor_ == limit_) [[unlikely]] {
      return write_whole_edge(head, tick, payload);
    }
    last_edge_ = tick;
    new (cursor_) spool::Head(spool::brief_form(head, ticks));
    advance(sizeof head);
  }

  /// For a record that nobody will miss.
  template <typename Record>
  void write_if_room(const Record& record) {
    if (static_cast<std::size_t>(limit_ - cursor_) >= sizeof record) write(record);
  }

  template <typename Record>
  void write_named(Record record, const HashedText& name, std::size_t size = sizeof(Record)) {
    const spool::Slot slot = slot_of(name);
    reinterpret_cast<spool::Head&>(record).name = slot;
    if (define(slot, name)) [[likely]] {
      write(record, size);
    }
  }

  /// Puts the text into the slot unless it is there. False, and counted, if there was no room.
  bool define(spool::Slot slot, const HashedText& text) {
    if (try_define(slot, text)) [[likely]] {
      return true;
    }
    count_dropped_record();
    return false;
  }

  bool try_define(spool::Slot slot, const HashedText& text) {
    return hashes_[slot] == text.hash || write_text(slot, text);
  }

  static spool::Slot slot_of(const HashedText& name) {
    return static_cast<spool::Slot>(name.hash % spool::name_slots);
  }

  /// A call is written when it returns. Until then, this lets the collector see where a thread is.
  void show_call(const HashedText& name, spool::Slot site, spool::Tick start) {
    if (!try_define(slot_of(name), name) || chunk_ == nullptr) return;
    chunk_->call_name.store(slot_of(name), std::memory_order_release);
    chunk_->call_site.store(site, std::memory_order_release);
    chunk_->call_start.store(start, std::memory_order_release);
  }

  void hide_call() {
    if (chunk_ != nullptr) chunk_->call_start.store(0, std::memory_order_release);
  }

  /// Each key has two places, so that two busy sites seldom keep pushing each other out.
  spool::Slot find_site(std::uint64_t key) const {
    const spool::Slot first = site_slot(key), second = site_slot(key >> 32);
    return hashes_[first] == key ? first : hashes_[second] == key ? second : spool::no_site;
  }

  /// The slot of the site with this key; `text()` is asked for only if it has none yet.
  spool::Slot define_site(std::uint64_t key, auto text) {
    if (const spool::Slot known = find_site(key); known != spool::no_site) return known;
    const spool::Slot first = site_slot(key), second = site_slot(key >> 32);
    const bool take_first = hashes_[first] == 0 || (hashes_[second] != 0 && (turn_ = !turn_));
    const spool::Slot slot = take_first ? first : second;
    HashedText site;
    site.text = text();
    site.hash = key;
    return write_text(slot, site) ? slot : spool::no_site;
  }

 private:
  static spool::Slot site_slot(std::uint64_t bits) {
    return static_cast<spool::Slot>(spool::first_site_slot + bits % spool::site_slots);
  }

  std::byte* reserve(std::size_t size) {
    return static_cast<std::size_t>(limit_ - cursor_) >= size || next_chunk() ? cursor_ : nullptr;
  }

  void publish(std::byte* place, std::size_t size) {
    reinterpret_cast<spool::Head*>(place)->words = static_cast<std::uint16_t>(size / 8);
    advance(size);
  }

  void advance(std::size_t size) {
    cursor_ += size;
    chunk_->used.store(static_cast<std::uint32_t>(cursor_ - chunk_->records),
                       std::memory_order_release);
  }

  bool next_chunk();
  void write_whole_edge(spool::Head head, spool::Tick tick, std::int64_t payload);
  bool write_text(spool::Slot slot, const HashedText& text);

  std::byte* cursor_ = nullptr;
  std::byte* limit_ = nullptr;
  spool::Chunk* chunk_ = nullptr;
  spool::Tick last_edge_ = 0;  // Of the last push or pop in this chunk.
  std::uint32_t id_ = 0;
  std::int32_t thread_ = 0;
  std::uint32_t records_until_retry_ = 0;
  bool turn_ = false;
  std::uint64_t hashes_[spool::slot_count] = {};
};

}  // namespace kernscope::trace
