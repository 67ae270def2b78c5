// All that a timeline holds. It does not change once it is laid out.
#pragma once

#include "timeline/looks.hpp"
#include "timeline/payloads.hpp"
#include "timeline/strips/packed_strip.hpp"
#include "timeline/strips/track_strip.hpp"
#include "timeline/timeline.hpp"

namespace kernscope::timeline {

using ThreadKey = std::pair<model::ProcessId, std::int64_t>;

/// A call that a detector would change.
struct Example {
  model::Event call;
  std::optional<model::Event> operation;
};

/// What the analysis adds. Strips are null where they would be empty, and tags are looks.
struct Explanation {
  struct Device {
    std::array<Packed, std::size(analysis::cause_names)> gaps;  // With a GapPart each.
    Packed busy;
    Packed memory, tensors;        // The weights are bytes.
    std::vector<Level> projected;  // With a Timed each.
  };
  struct Thread {
    Packed phase_calls;              // Not shown. With a Timed each, and its node for a tag.
    std::vector<Level> stopwatches;  // With a Timed each.
    std::optional<ThreadKey> owner;
  };

  analysis::Summary summary;
  std::vector<Device> devices;
  std::map<ThreadKey, Thread> threads;
  std::map<model::TrackId, Packed> critical;
  std::vector<std::int32_t> phase_of_node;
  std::vector<LookId> timer_looks;
  std::map<std::string, std::vector<Example>> examples;  // By finding, evenly spread over the run.
};

/// What is behind a row.
struct Source {
  std::vector<Level> levels;
  bool is_recorded = false;  // Its strips are TrackStrips; else they are PackedStrips.
  model::TrackId track = 0;  // Where it shows just one.
  model::DeviceId device = model::unknown;
};

struct Contents {
  std::shared_ptr<const model::Recording> recording;
  std::shared_ptr<PageCache> cache;
  TrackStrips tracks;
  Looks looks;
  std::optional<std::map<model::TrackId, std::vector<Level>>> nested;  // With a Nested each.
  std::shared_ptr<const Explanation> explanation;                      // Null in a plain timeline.

  std::vector<Group> groups;
  std::vector<Row> rows;
  std::vector<Source> sources;  // By row.
  std::vector<RowId> row_of_track;

  const model::Catalog& catalog() const { return recording->catalog(); }

  LookId look_of(RowId row, std::uint32_t tag) const {
    return sources[row].is_recorded ? looks.of_label(tag) : tag;
  }

  /// `strip` counts within the level, and `index` within the strip.
  Item item_of(RowId row, std::size_t level, std::size_t strip, const Glance& entry,
               std::int64_t index) const {
    return {row,
            static_cast<std::int32_t>(level),
            entry.start,
            entry.end,
            look_of(row, entry.tag),
            static_cast<std::int64_t>(strip) << index_bits | index};
  }

  /// Of a row that shows recorded events, nested or not.
  model::Event event_of(const Item& item) const;

  template <typename Payload>
  Payload payload_of(const Item& item) const {
    return unpack<Payload>(static_cast<const PackedStrip&>(strip_of(item)).payload(index_of(item)),
                           item.start);
  }

  /// Null if it is not explained, or did nothing.
  const Explanation::Thread* thread_of(model::TrackId track) const;

 private:
  static constexpr int index_bits = 40;

  static std::int64_t index_of(const Item& item) {
    return item.handle & ((std::int64_t{1} << index_bits) - 1);
  }
  const Strip& strip_of(const Item& item) const {
    return *sources.at(item.row).levels.at(item.level).at(item.handle >> index_bits);
  }
};

/// Whether a lane's events lie within each other, and so want levels.
constexpr bool nests(model::Lane lane) {
  return lane == model::Lane::ranges || lane == model::Lane::framework;
}

/// For a step that takes the job from one share to another.
inline Progress part_of(const Progress& progress, double from, double to) {
  return [&progress, from, to](double share) { progress(from + share * (to - from)); };
}

// The steps that fill it, in their order.
void nest_ranges(Contents& contents, const Progress& progress);
void explain(Contents& contents, analysis::Settings settings, const Progress& progress);
void lay_out(Contents& contents);

}  // namespace kernscope::timeline
