#include "timeline/contents.hpp"

namespace kernscope::timeline {
namespace {

/// Gives each range of a track, in time order, the first free level below all that enclose it.
class Stacker {
 public:
  std::size_t place(const model::Event& range) {
    while (!ends_.empty() && ends_.back() <= range.start) ends_.pop_back();
    std::size_t level = ends_.size();
    while (level > 0 && (ends_[level - 1] < range.end || ends_[level - 1] <= range.start)) --level;
    while (level < ends_.size() && ends_[level] > range.start) ++level;
    if (level == LevelsWriter::max_levels) return level;
    if (level == ends_.size()) ends_.emplace_back();
    ends_[level] = range.end;
    return level;
  }

 private:
  std::vector<Ns> ends_;  // By level.
};

}  // namespace

void nest_ranges(Contents& contents, const Progress& progress) {
  const Shelf shelf{contents.cache};
  const std::size_t tracks = contents.tracks.size();
  std::vector<Stacker> stackers(tracks);
  std::vector<LevelsWriter> writers(tracks, LevelsWriter(shelf));
  model::Packer packer;
  model::EventStream ranges(
      *contents.recording, [](const model::Track& track) { return nests(track.lane); }, progress);
  while (const model::Event* range = ranges.next()) {
    writers[range->track].add(
        stackers[range->track].place(*range),
        Glance::of(range->start, range->end, contents.looks.of_range(*range)),
        pack(Nested{range->label, range->value, range->extra}, range->start, packer));
  }
  contents.nested.emplace();
  for (model::TrackId track = 0; track < tracks; ++track) {
    std::vector<Level> levels = writers[track].finish();
    if (!levels.empty()) contents.nested->emplace(track, std::move(levels));
  }
}

}  // namespace kernscope::timeline
