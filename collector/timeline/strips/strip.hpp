// A strip is a set of entries, each a span of time with a tag, under a tree of glances. The tree
// is in memory down to parts of 512 entries; their groups of 8, and the entries, are paged in.
// Nothing here needs the entries to be in order or apart, but walks are short where they are.
#pragma once

#include <chrono>

#include "model/catalog.hpp"
#include "timeline/strips/page_cache.hpp"
#include "timeline/strips/pyramid.hpp"

namespace kernscope::timeline {

using model::group_events;
using model::Ns;
using model::part_events;
using model::Window;

inline constexpr std::int64_t page_events = 128;

inline constexpr Window all_time{INT64_MIN, INT64_MAX};

constexpr bool touches(const Glance& glance, Window window) {
  return glance.start <= window.end && glance.end >= window.start;
}

constexpr bool starts_in(const Glance& entry, Window window) {
  return entry.start >= window.start && entry.start < window.end;
}

class Strip {
 public:
  using Clock = std::chrono::steady_clock;

  virtual ~Strip() = default;

  /// All its entries, of which it has at least one.
  const Glance& whole() const { return nodes_.back(); }

  /// Goes below each glance for which `open(glance)` holds, and calls `take(entry, index)` for each
  /// entry for which it does. `unread(glance)` stands in for what the deadline leaves on disk.
  void walk(bool forward, Clock::time_point deadline, auto&& open, auto&& take,
            auto&& unread) const {
    walk_parts(forward, open, [&](std::size_t part) {
      const Page groups = page(part, groups_page, deadline);
      if (!groups) return unread(nodes_[part]);
      Page entries;
      std::int64_t held = -1;
      const auto below_group = [&](std::size_t group) {
        const std::int64_t first = static_cast<std::int64_t>(group) * group_events;
        const std::int64_t count = groups.get()[group].count;
        if (held != first / page_events) entries = page(part, held = first / page_events, deadline);
        if (!entries) return unread(groups.get()[group]);
        for (std::int64_t turn = 0; turn < count; ++turn) {
          const std::int64_t offset = first + (forward ? turn : count - 1 - turn);
          const Glance& entry = entries[offset % page_events];
          if (open(entry)) take(entry, static_cast<std::int64_t>(part) * part_events + offset);
        }
      };
      Pyramid(groups.get(), (size_of(part) + group_events - 1) / group_events)
          .walk(forward, open, below_group);
    });
  }

  void walk(bool forward, auto&& open, auto&& take) const {
    walk(forward, Clock::time_point::max(), open, take, [](const Glance&) {});
  }

 protected:
  explicit Strip(std::shared_ptr<PageCache> cache) : cache_(std::move(cache)) {}

  /// Orders the parts by their `glance`, and builds the tree over them.
  template <typename Part>
  void index(std::vector<Part>& parts, const std::vector<Glance>& glances) {
    std::vector<Part> sorted;
    sorted.reserve(parts.size());
    for (const std::size_t part : raise_in_order(glances)) sorted.push_back(parts[part]);
    parts = std::move(sorted);
  }

  void walk_parts(bool forward, auto&& open, auto&& visit) const {
    Pyramid(nodes_.data(), part_count_).walk(forward, open, visit);
  }

  const Glance& glance_of(std::size_t part) const { return nodes_[part]; }
  std::int64_t size_of(std::size_t part) const { return nodes_[part].count; }

  virtual std::vector<Glance> read_groups(std::size_t part) const = 0;
  virtual std::vector<Glance> read_entries(std::size_t part, std::int64_t page) const = 0;

 private:
  static constexpr std::int64_t groups_page = part_events / page_events;

  std::vector<std::size_t> raise_in_order(const std::vector<Glance>& glances);
  Page page(std::size_t part, std::int64_t number, Clock::time_point deadline) const;

  std::shared_ptr<PageCache> cache_;
  const std::uint64_t first_key_ = cache_->reserve_keys();
  std::vector<Glance> nodes_;
  std::size_t part_count_ = 0;
};

/// What one level of a row shows.
using Level = std::vector<std::shared_ptr<const Strip>>;

}  // namespace kernscope::timeline
