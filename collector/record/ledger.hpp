#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>

namespace kernscope::record {

class Archive;

/// Pairs one process's calls with its GPU records by correlation id, in whichever order they come.
/// It remembers the last few million ids, and older ones only while they wait for a partner.
class Ledger {
 public:
  enum class Expect : std::uint8_t {
    nothing,
    perhaps,  // A copy of no bytes or an empty graph leaves no GPU record.
    surely,
  };

  struct Counts {
    std::int64_t launches = 0, gpu_records = 0;
    std::int64_t launches_waiting = 0;  // Those that expect a record surely, and have none yet.
    std::int64_t others_waiting = 0;
    std::int64_t orphans = 0;  // Ids with GPU records and no call.
  };

  /// CUPTI's ids have 32 bits, and a long run wraps them. 0 means none, and stays 0.
  std::int64_t widen(std::uint32_t id);

  /// False if this is a second account of a call: both a callback and an activity record may tell
  /// of one. The counts cover only what is `kept`, which is to say within a capture window.
  bool add_call(std::int64_t id, bool from_record, Expect expect, bool kept);

  bool has_call(std::int64_t id) const;

  /// Whether the call expects a GPU record, and has none yet.
  bool is_waiting(std::int64_t id) const;

  /// Returns whether it is kept: as its call was, or else as `kept_by_time` says.
  bool add_gpu_record(std::int64_t id, bool kept_by_time);

  const Counts& counts() const { return counts_; }

  /// The latest id that became an orphan.
  std::optional<std::int64_t> latest_orphan() const { return latest_orphan_; }

  void keep(Archive& archive);

 private:
  static constexpr int page_bits = 12;

  struct Page {
    std::array<std::uint8_t, 1 << page_bits> states{};
    int waiting = 0;
  };

  std::uint8_t state_of(std::int64_t id) const;
  const Page* find_page(std::int64_t number) const;
  Page* page_for(std::int64_t id);
  void forget_old_pages();

  std::map<std::int64_t, Page> pages_;
  mutable std::int64_t cached_number_ = 0;
  mutable const Page* cached_page_ = nullptr;
  std::int64_t forgotten_below_ = INT64_MIN;  // A page number.
  std::int64_t latest_id_ = 0;
  Counts counts_;
  std::optional<std::int64_t> latest_orphan_;
};

}  // namespace kernscope::record
