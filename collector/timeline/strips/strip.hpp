// A strip is a set of entries, each a span of time with a tag, under a tree of glances. The tree
// is in memory down to parts of 512 entries; their quarters, groups of 8 and entries are paged in.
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

inline constexpr std::int64_t quarter_events = part_events / 4;

constexpr std::int64_t quarters_for(std::int64_t entries) {
  return (entries + quarter_events - 1) / quarter_events;
}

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
    Page quarters;
    std::size_t held = SIZE_MAX;
    walk_parts(forward, open, [&](std::size_t part) {
      if (held != part / parts_per_page)
        quarters = quarters_page(held = part / parts_per_page, deadline);
      if (!quarters) return unread(nodes_[part]);
      Page groups;
      const std::int64_t count = quarters_for(size_of(part));
      for (std::int64_t turn = 0; turn < count; ++turn) {
        const std::int64_t number = forward ? turn : count - 1 - turn;
        const Glance& quarter = quarters.get()[part % parts_per_page * 4 + number];
        if (!open(quarter)) continue;
        if (!groups) groups = groups_page(part, deadline);
        if (!groups) {
          unread(quarter);
          continue;
        }
        walk_quarter({part, number, quarter.count, groups.get() + number * quarter_nodes}, forward,
                     deadline, open, take, unread);
      }
    });
  }

  void walk(bool forward, auto&& open, auto&& take) const {
    walk(forward, Clock::time_point::max(), open, take, [](const Glance&) {});
  }

 protected:
  explicit Strip(std::shared_ptr<PageCache> cache) : cache_(std::move(cache)) {}

  /// Orders the parts by the starts of their glances, and builds the tree over them.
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
  virtual std::vector<Glance> read_entries(std::size_t part, std::int64_t quarter) const = 0;

 private:
  // Where a part is about a pixel wide, a page for each part would be a lookup for each pixel.
  static constexpr std::size_t parts_per_page = 16;
  static constexpr std::int64_t quarter_groups = quarter_events / group_events;
  static constexpr std::int64_t quarter_nodes = quarter_groups + quarter_groups / 4 + 1;

  struct Quarter {
    std::size_t part;
    std::int64_t number, entries;
    const Glance* nodes;  // The tree over its groups.
  };

  void walk_quarter(const Quarter& quarter, bool forward, Clock::time_point deadline, auto& open,
                    auto& take, auto& unread) const {
    const std::int64_t first_index =
        static_cast<std::int64_t>(quarter.part) * part_events + quarter.number * quarter_events;
    Page entries;
    const auto below_group = [&](std::size_t group) {
      if (!entries) entries = entries_page(quarter.part, quarter.number, deadline);
      if (!entries) return unread(quarter.nodes[group]);
      const std::int64_t count = quarter.nodes[group].count;
      for (std::int64_t turn = 0; turn < count; ++turn) {
        const std::int64_t offset =
            static_cast<std::int64_t>(group) * group_events + (forward ? turn : count - 1 - turn);
        if (open(entries[offset])) take(entries[offset], first_index + offset);
      }
    };
    Pyramid(quarter.nodes, (quarter.entries + group_events - 1) / group_events)
        .walk(forward, open, below_group);
  }

  std::vector<std::size_t> raise_in_order(const std::vector<Glance>& glances);

  // These are null if they are not held, and the deadline has passed.
  Page quarters_page(std::size_t number, Clock::time_point deadline) const;
  Page groups_page(std::size_t part, Clock::time_point deadline) const;
  Page entries_page(std::size_t part, std::int64_t quarter, Clock::time_point deadline) const;
  Page page(std::size_t number, std::int64_t slot, Clock::time_point deadline, auto&& read) const;

  std::shared_ptr<PageCache> cache_;
  const std::uint64_t first_key_ = cache_->reserve_keys();
  std::vector<Glance> nodes_;
  std::size_t part_count_ = 0;
};

/// What one level of a row shows.
using Level = std::vector<std::shared_ptr<const Strip>>;

}  // namespace kernscope::timeline
