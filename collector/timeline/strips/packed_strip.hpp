#pragma once

#include <functional>
#include <optional>

#include "timeline/strips/spill_file.hpp"
#include "timeline/strips/strip.hpp"

namespace kernscope::timeline {

/// Where the strips that are made together are kept.
struct Shelf {
  std::shared_ptr<PageCache> cache;
  std::shared_ptr<SpillFile> file = std::make_shared<SpillFile>();
};

/// Entries that were worked out and not recorded. Each may carry bytes that say more of it.
class PackedStrip final : public Strip {
 public:
  using Visitor = std::function<void(const Glance& entry, std::string_view payload)>;

  PackedStrip(const Shelf& shelf, std::vector<SpillFile::Extent> parts,
              const std::vector<Glance>& glances);

  std::string payload(std::int64_t index) const;

  /// Visits each entry for which `open` holds, as in a walk. It leaves the cache alone.
  void scan(const std::function<bool(const Glance&)>& open, const Visitor& visit) const;

 private:
  std::vector<Glance> read_groups(std::size_t part) const override;
  std::vector<Glance> read_entries(std::size_t part, std::int64_t quarter) const override;

  std::shared_ptr<const SpillFile> file_;
  std::vector<SpillFile::Extent> parts_;
};

using Packed = std::shared_ptr<const PackedStrip>;

class StripWriter {
 public:
  explicit StripWriter(const Shelf& shelf) : shelf_(&shelf) {}

  void add(const Glance& entry, std::string_view payload = {});

  /// Null if nothing was added.
  Packed finish();

 private:
  void end_page();
  void end_part();

  const Shelf* shelf_;
  std::vector<SpillFile::Extent> parts_;
  std::vector<Glance> glances_;

  // Of the part that is being filled.
  std::int64_t count_ = 0;
  std::vector<Glance> groups_;
  model::Packer pages_, page_;
  Ns reached_ = 0;
};

/// Writes the levels of a row. What lies too deep shares the last one.
class LevelsWriter {
 public:
  static constexpr std::size_t max_levels = 128;

  explicit LevelsWriter(const Shelf& shelf) : shelf_(&shelf) {}

  void add(std::size_t level, const Glance& entry, std::string_view payload);

  /// Those that are not empty.
  std::vector<Level> finish();

 private:
  const Shelf* shelf_;
  std::vector<StripWriter> levels_;
};

}  // namespace kernscope::timeline
