// Reading the records of a spool. The program can scribble over its own memory, so nothing in them
// is trusted to be in range.
#pragma once

#include <algorithm>
#include <cstring>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "model/event.hpp"
#include "spool/call_class.hpp"
#include "spool/records.hpp"

namespace kernscope::record {

struct RawRecord {
  spool::Head head;
  std::span<const std::byte> bytes;

  /// Fields beyond the record's end are 0.
  template <typename Record>
  Record as() const {
    Record record{};
    if (bytes.size() >= sizeof record) {
      std::memcpy(&record, bytes.data(), sizeof record);
    } else {
      std::memcpy(&record, bytes.data(), bytes.size());
    }
    return record;
  }
};

/// False if it met a broken record, which hides the rest.
bool for_each_record(std::span<const std::byte> bytes, auto&& visit) {
  while (bytes.size() >= sizeof(spool::Head)) {
    RawRecord record{};
    std::memcpy(&record.head, bytes.data(), sizeof record.head);
    const std::size_t size = spool::size_of(record.head);
    if (size == 0 || size > bytes.size() || record.head.name >= spool::slot_count) return false;
    record.bytes = bytes.first(size);
    visit(record);
    bytes = bytes.subspan(size);
  }
  return bytes.empty();
}

class Archive;
struct SiteEntry;

/// The text in one of a writer's slots, and what has been worked out from it.
struct Slot {
  std::string text;
  std::optional<model::StringId> string;
  std::optional<model::StringId> kernel_name;
  std::optional<spool::CallClass> call_class;
  std::shared_ptr<SiteEntry> site;

  // The last range or mark with this name: its label before naming, and what naming gave.
  std::optional<model::Label> range_label;
  model::Event named;
};

class Slots {
 public:
  /// Slots are made on first use, as most threads need few.
  Slot& operator[](std::size_t slot) {
    if (places_[slot] == 0) {
      slots_.emplace_back();
      places_[slot] = static_cast<std::uint16_t>(slots_.size());
    }
    return slots_[places_[slot] - 1];
  }

  void fill(const RawRecord& record) {
    const auto text = record.bytes.subspan(std::min(record.bytes.size(), sizeof(spool::Text)));
    Slot& slot = (*this)[record.head.name];
    std::string whole = std::move(slot.text);
    if ((record.head.flags & spool::Text::continued) == 0) whole.clear();
    whole.append(reinterpret_cast<const char*>(text.data()),
                 std::min<std::size_t>(text.size(), record.as<spool::Text>().bytes));
    slot = {std::move(whole)};
  }

  void keep(Archive& archive);

 private:
  std::uint16_t places_[spool::slot_count] = {};
  std::vector<Slot> slots_;
};

}  // namespace kernscope::record
