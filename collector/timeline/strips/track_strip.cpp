#include "timeline/strips/track_strip.hpp"

namespace kernscope::timeline {
namespace {

// What is drawn is indexed by these without looking.
void check_within(const Glance& glance, Window window, const model::Catalog& catalog) {
  if (glance.start < window.start || glance.end > window.end ||
      glance.tag >= catalog.labels.size()) {
    model::fail_as_bad_zoom();
  }
}

struct Parts {
  std::vector<TrackStrip::Part> parts;
  std::vector<Glance> glances;

  void add(const model::Catalog& catalog, const model::Block& block, std::string_view packed,
           SpillFile::Extent rebuilt_groups) {
    std::int64_t number = 0;
    for (const model::PartZoom& zoom : model::unpack_parts(packed, block.count)) {
      check_within(zoom.glance, {block.first_start, block.last_end}, catalog);
      parts.push_back(
          {&block, number++, zoom.first_correlation, zoom.last_correlation, rebuilt_groups});
      glances.push_back(zoom.glance);
    }
  }
};

}  // namespace

TrackStrip::TrackStrip(std::shared_ptr<PageCache> cache,
                       std::shared_ptr<const model::Recording> recording,
                       std::shared_ptr<const SpillFile> rebuilt, std::vector<Part> parts,
                       const std::vector<Glance>& glances)
    : Strip(std::move(cache)),
      recording_(std::move(recording)),
      rebuilt_(std::move(rebuilt)),
      parts_(std::move(parts)) {
  index(parts_, glances);
}

std::vector<model::Event> TrackStrip::read(std::size_t part, std::int64_t first,
                                           std::int64_t most) const {
  const Part& where = parts_.at(part);
  std::vector<model::Event> events;
  recording_->source().read(*where.block, where.number * part_events + first,
                            std::min(most, size_of(part) - first), events);
  return events;
}

model::Event TrackStrip::event(std::int64_t index) const {
  return read(index / part_events, index % part_events, 1).front();
}

std::vector<TrackStrip::Found> TrackStrip::with_correlation(std::int64_t correlation,
                                                            std::size_t enough) const {
  std::vector<Found> found;
  for (std::size_t part = 0; part < parts_.size() && correlation != 0; ++part) {
    if (correlation < parts_[part].first_correlation || correlation > parts_[part].last_correlation)
      continue;
    std::int64_t index = static_cast<std::int64_t>(part) * part_events;
    for (const model::Event& event : read(part, 0, part_events)) {
      if (found.size() >= enough) return found;
      if (event.correlation == correlation) found.push_back({event, index});
      ++index;
    }
  }
  return found;
}

std::vector<Glance> TrackStrip::read_groups(std::size_t part) const {
  const Part& where = parts_[part];
  const std::lock_guard lock(mutex_);
  if (last_block_ != where.block) {
    last_groups_ = where.rebuilt_groups.size > 0 ? rebuilt_->read(where.rebuilt_groups)
                                                 : recording_->source().groups(*where.block);
    last_block_ = where.block;
  }
  std::vector<Glance> groups = model::unpack_glances(
      model::Unpacker(last_groups_).section(where.number), size_of(part), group_events);
  for (const Glance& group : groups) {
    check_within(group, {glance_of(part).start, glance_of(part).end}, recording_->catalog());
  }
  return groups;
}

std::vector<Glance> TrackStrip::read_entries(std::size_t part, std::int64_t quarter) const {
  const std::vector<model::Event> events = read(part, quarter * quarter_events, quarter_events);
  std::vector<Glance> entries;
  entries.reserve(events.size());
  for (const model::Event& event : events) {
    entries.push_back(Glance::of(event.start, event.end, event.label));
  }
  return entries;
}

TrackStrips track_strips(const std::shared_ptr<const model::Recording>& recording,
                         const model::TrackFilter& wanted, const std::shared_ptr<PageCache>& cache,
                         const Progress& progress) {
  const model::Catalog& catalog = recording->catalog();
  std::unordered_map<std::int64_t, const model::Block*> lacking;  // By first row.
  for (const model::Block& block : recording->blocks()) {
    if (wanted(catalog.tracks[block.track])) lacking[block.first_row] = &block;
  }
  std::vector<Parts> tracks(catalog.tracks.size());
  recording->source().visit_parts([&](std::int64_t first_row, std::string_view packed) {
    const auto block = lacking.extract(first_row);
    if (!block.empty()) tracks[block.mapped()->track].add(catalog, *block.mapped(), packed, {});
  });

  const auto rebuilt = std::make_shared<SpillFile>();
  std::vector<model::Event> events;
  double done = 0;
  for (const model::Block& block : recording->blocks()) {
    if (!lacking.contains(block.first_row)) continue;
    recording->read(block, events);
    const model::BlockZoom zoom = model::zoom_of(events);
    tracks[block.track].add(catalog, block, zoom.parts, rebuilt->append(zoom.groups));
    progress(++done / static_cast<double>(lacking.size()));
  }

  TrackStrips strips(tracks.size());
  for (std::size_t track = 0; track < tracks.size(); ++track) {
    Parts all = std::move(tracks[track]);
    if (all.parts.empty()) continue;
    strips[track] = std::make_shared<const TrackStrip>(cache, recording, rebuilt,
                                                       std::move(all.parts), all.glances);
  }
  return strips;
}

}  // namespace kernscope::timeline
