#pragma once

#include "model/recording.hpp"
#include "timeline/strips/spill_file.hpp"
#include "timeline/strips/strip.hpp"

namespace kernscope::timeline {

/// The recorded events of one track. Their tags are labels.
class TrackStrip final : public Strip {
 public:
  struct Part {
    const model::Block* block = nullptr;
    std::int64_t number = 0;  // Within the block.
    std::int64_t first_correlation = 0, last_correlation = 0;
    SpillFile::Extent rebuilt_groups;  // The block's, unless the recording holds them.
  };
  struct Found {
    model::Event event;
    std::int64_t index = 0;
  };

  TrackStrip(std::shared_ptr<PageCache> cache, std::shared_ptr<const model::Recording> recording,
             std::shared_ptr<const SpillFile> rebuilt, std::vector<Part> parts,
             const std::vector<Glance>& glances);

  model::Event event(std::int64_t index) const;

  /// It stops looking once it has `enough`.
  std::vector<Found> with_correlation(std::int64_t correlation, std::size_t enough) const;

 private:
  std::vector<Glance> read_groups(std::size_t part) const override;
  std::vector<Glance> read_entries(std::size_t part, std::int64_t quarter) const override;
  std::vector<model::Event> read(std::size_t part, std::int64_t first, std::int64_t most) const;

  std::shared_ptr<const model::Recording> recording_;
  std::shared_ptr<const SpillFile> rebuilt_;
  std::vector<Part> parts_;

  // The parts of a block are mostly asked for in a row, and their groups are stored together.
  mutable std::mutex mutex_;
  mutable const model::Block* last_block_ = nullptr;
  mutable std::string last_groups_;
};

using TrackStrips = std::vector<std::shared_ptr<const TrackStrip>>;

/// By track; null for one that is empty or not wanted. It reads the events of only those blocks
/// for which the recording holds no zoom levels.
TrackStrips track_strips(const std::shared_ptr<const model::Recording>& recording,
                         const model::TrackFilter& wanted, const std::shared_ptr<PageCache>& cache,
                         const Progress& progress);

}  // namespace kernscope::timeline
