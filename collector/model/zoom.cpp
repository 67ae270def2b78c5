#include "model/zoom.hpp"

#include "support/error.hpp"

namespace kernscope::model {

void fail_as_bad_zoom() {
  fail("the file is damaged: its zoom levels contradict its events");
}

void pack_glances(std::span<const Glance> glances, Packer& packer) {
  Packer section;
  section.bytes.reserve(glances.size() * 16);
  Ns reached = 0;
  for (const Glance& glance : glances) {
    section.add_near(glance.start, reached);
    section.add(glance.end - glance.start);
    section.add(glance.busy);
    section.add(glance.weight);
    section.add(glance.tag);
    reached = glance.end;
  }
  packer.add_section(section.bytes);
}

std::vector<Glance> unpack_glances(std::string_view section, std::int64_t events,
                                   std::int64_t each) {
  std::vector<Glance> glances((events + each - 1) / each);
  Unpacker bytes(section);
  Ns reached = 0;
  for (Glance& glance : glances) {
    glance.start = bytes.next_near(reached);
    const Ns length = bytes.next();
    glance.busy = bytes.next();
    glance.weight = bytes.next();
    glance.tag = static_cast<std::uint32_t>(bytes.next());
    glance.count = static_cast<std::uint32_t>(std::min(events, each));
    if (glance.busy < 0 || glance.busy > length || glance.weight < 0 ||
        __builtin_add_overflow(glance.start, length, &glance.end)) {
      fail_as_bad_zoom();
    }
    reached = glance.end;
    events -= each;
  }
  return glances;
}

BlockZoom zoom_of(std::span<const Event> events) {
  Packer parts, groups, correlations;
  std::vector<Glance> of_parts, of_groups;
  for (std::size_t first = 0; first < events.size(); first += part_events) {
    const std::size_t count = std::min<std::size_t>(part_events, events.size() - first);
    of_groups.assign((count + group_events - 1) / group_events, {});
    std::int64_t lowest = INT64_MAX, highest = INT64_MIN;
    for (std::size_t index = 0; index < count; ++index) {
      const Event& event = events[first + index];
      of_groups[index / group_events].merge(Glance::of(event.start, event.end, event.label));
      if (event.correlation == 0) continue;
      lowest = std::min(lowest, event.correlation);
      highest = std::max(highest, event.correlation);
    }
    if (lowest > highest) lowest = highest = 0;
    correlations.add(lowest);
    correlations.add_near(highest, lowest);
    pack_glances(of_groups, groups);
    Glance& part = of_parts.emplace_back();
    for (const Glance& group : of_groups) part.merge(group);
  }
  pack_glances(of_parts, parts);
  return {parts.bytes + correlations.bytes, std::move(groups.bytes)};
}

std::vector<PartZoom> unpack_parts(std::string_view parts, std::int64_t events) {
  Unpacker bytes(parts);
  std::vector<PartZoom> all;
  for (const Glance& glance : unpack_glances(bytes.section(), events, part_events)) {
    const std::int64_t lowest = bytes.next();
    all.push_back({glance, lowest, bytes.next_near(lowest)});
  }
  return all;
}

}  // namespace kernscope::model
