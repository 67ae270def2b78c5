// Zoom levels: what a run of neighbouring events looks like from afar. docs/format.md has the
// bytes.
#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <vector>

#include "model/event.hpp"
#include "model/packing.hpp"

namespace kernscope::model {

// A block is cut into parts, and a part into groups. Only the last of each may be shorter.
inline constexpr std::int64_t group_events = 8, part_events = 512;

/// Sums up one event or many, in any order.
struct Glance {
  Ns start = INT64_MAX, end = INT64_MIN;
  Ns busy = 0;            // The summed durations, but never more than from start to end.
  Ns weight = -1;         // The greatest duration,
  std::uint32_t tag = 0;  // and the label of the first that has it.
  std::uint32_t count = 0;

  static Glance of(Ns start, Ns end, std::uint32_t tag) {
    return {start, end, end - start, end - start, tag, 1};
  }

  /// The other one is not empty. There is no branch here, as a frame would mispredict most.
  void merge(const Glance& other) {
    start = std::min(start, other.start);
    end = std::max(end, other.end);
    busy += std::min(other.busy, end - start - busy);
    tag ^= (tag ^ other.tag) & -static_cast<std::uint32_t>(other.weight > weight);
    weight = std::max(weight, other.weight);
    count += other.count;
  }
};

/// Appends the glances as one section. Their counts are left to the reader to know.
void pack_glances(std::span<const Glance> glances, Packer& packer);

/// Reads such a section, whose glances share `events` events, `each` apiece.
std::vector<Glance> unpack_glances(std::string_view section, std::int64_t events,
                                   std::int64_t each);

struct PartZoom {
  Glance glance;
  std::int64_t first_correlation = 0,
               last_correlation = 0;  // The lowest and highest, other than 0.
};

/// The zoom levels of a block, packed.
struct BlockZoom {
  std::string parts;
  std::string groups;  // One section for each part.
};

BlockZoom zoom_of(std::span<const Event> events);
std::vector<PartZoom> unpack_parts(std::string_view parts, std::int64_t events);

}  // namespace kernscope::model
