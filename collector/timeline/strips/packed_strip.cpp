// A part is a section for the entries of each quarter, and then one with the glances of its groups.
#include "timeline/strips/packed_strip.hpp"

namespace kernscope::timeline {
namespace {

// Folded into the tag, as most entries have neither.
constexpr std::uint64_t has_weight = 1, has_payload = 2;

void unpack_page(std::string_view page, auto&& visit) {
  model::Unpacker bytes(page);
  for (Ns reached = 0; !bytes.empty();) {
    const Ns start = bytes.next_near(reached);
    reached = start + bytes.next();
    const std::uint64_t tag = bytes.next();
    Glance entry = Glance::of(start, reached, static_cast<std::uint32_t>(tag >> 2));
    if ((tag & has_weight) != 0) entry.weight = bytes.next();
    visit(entry, (tag & has_payload) != 0 ? bytes.section() : std::string_view());
  }
}

}  // namespace

PackedStrip::PackedStrip(const Shelf& shelf, std::vector<SpillFile::Extent> parts,
                         const std::vector<Glance>& glances)
    : Strip(shelf.cache), file_(shelf.file), parts_(std::move(parts)) {
  index(parts_, glances);
}

std::vector<Glance> PackedStrip::read_groups(std::size_t part) const {
  const std::string bytes = file_->read(parts_[part]);
  return model::unpack_glances(model::Unpacker(bytes).section(quarters_for(size_of(part))),
                               size_of(part), group_events);
}

std::vector<Glance> PackedStrip::read_entries(std::size_t part, std::int64_t quarter) const {
  const std::string bytes = file_->read(parts_[part]);
  std::vector<Glance> entries;
  entries.reserve(std::min(quarter_events, size_of(part)));
  unpack_page(model::Unpacker(bytes).section(quarter),
              [&](const Glance& entry, std::string_view) { entries.push_back(entry); });
  return entries;
}

std::string PackedStrip::payload(std::int64_t index) const {
  const std::string bytes = file_->read(parts_.at(index / part_events));
  std::string found;
  std::int64_t before = index % quarter_events;
  unpack_page(model::Unpacker(bytes).section(index % part_events / quarter_events),
              [&](const Glance&, std::string_view payload) {
                if (before-- == 0) found = payload;
              });
  return found;
}

void PackedStrip::scan(const std::function<bool(const Glance&)>& open, const Visitor& visit) const {
  walk_parts(true, open, [&](std::size_t part) {
    const std::string bytes = file_->read(parts_[part]);
    model::Unpacker pages(bytes);
    for (std::int64_t page = 0; page < quarters_for(size_of(part)); ++page) {
      unpack_page(pages.section(), [&](const Glance& entry, std::string_view payload) {
        if (open(entry)) visit(entry, payload);
      });
    }
  });
}

void StripWriter::add(const Glance& entry, std::string_view payload) {
  const bool is_weighted = entry.weight != entry.end - entry.start;
  page_.add_near(entry.start, reached_);
  page_.add(entry.end - entry.start);
  page_.add(std::uint64_t{entry.tag} << 2 | (is_weighted ? has_weight : 0) |
            (payload.empty() ? 0 : has_payload));
  if (is_weighted) page_.add(entry.weight);
  if (!payload.empty()) page_.add_section(payload);
  reached_ = entry.end;

  if (count_ % group_events == 0) groups_.emplace_back();
  groups_.back().merge(entry);
  if (++count_ % quarter_events == 0) end_page();
  if (count_ == part_events) end_part();
}

void StripWriter::end_page() {
  pages_.add_section(page_.bytes);
  page_.bytes.clear();
  reached_ = 0;
}

void StripWriter::end_part() {
  model::pack_glances(groups_, pages_);
  parts_.push_back(shelf_->file->append(pages_.bytes));
  Glance& part = glances_.emplace_back();
  for (const Glance& group : groups_) part.merge(group);
  pages_.bytes.clear();
  groups_.clear();
  count_ = 0;
}

Packed StripWriter::finish() {
  if (count_ % quarter_events != 0) end_page();
  if (count_ > 0) end_part();
  if (parts_.empty()) return nullptr;
  return std::make_shared<const PackedStrip>(*shelf_, std::exchange(parts_, {}),
                                             std::exchange(glances_, {}));
}

void LevelsWriter::add(std::size_t level, const Glance& entry, std::string_view payload) {
  level = std::min(level, max_levels - 1);
  while (levels_.size() <= level) levels_.emplace_back(*shelf_);
  levels_[level].add(entry, payload);
}

std::vector<Level> LevelsWriter::finish() {
  std::vector<Level> levels;
  for (StripWriter& writer : levels_) {
    if (Packed strip = writer.finish()) levels.push_back({std::move(strip)});
  }
  return levels;
}

}  // namespace kernscope::timeline
