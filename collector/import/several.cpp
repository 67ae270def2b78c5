#include "import/several.hpp"

#include <filesystem>

#include "import/import.hpp"
#include "model/scratch.hpp"
#include "support/error.hpp"
#include "support/file.hpp"
#include "support/progress_part.hpp"
#include "support/text.hpp"
#include "support/units.hpp"

namespace kernscope::import {
namespace {

// An open file costs a descriptor and megabytes of cache. Beyond this many, their events are moved
// into one temporary file.
constexpr std::size_t most_open_files = 16;

constexpr std::int64_t event_bytes = sizeof(model::Event);

struct Shelf {
  Descriptor file = unnamed_file();
  std::int64_t rows = 0;
};

class ShelvedEvents : public model::BlockSource {
 public:
  explicit ShelvedEvents(std::shared_ptr<const Shelf> shelf) : shelf_(std::move(shelf)) {}

  void read(const model::Block& block, std::int64_t first, std::int64_t count,
            std::vector<model::Event>& events) override {
    events.resize(count);
    read_at(shelf_->file, events.data(), count * event_bytes,
            (block.first_row + first) * event_bytes);
  }

 private:
  std::shared_ptr<const Shelf> shelf_;
};

model::Recording shelved(const model::Recording& recording, const std::string& path,
                         const std::shared_ptr<Shelf>& shelf) try {
  std::vector<model::Block> blocks = recording.blocks();
  std::vector<model::Event> events;
  for (model::Block& block : blocks) {
    recording.read(block, events);
    write_at(shelf->file, events.data(), block.count * event_bytes, shelf->rows * event_bytes);
    block.first_row = shelf->rows;
    shelf->rows += block.count;
  }
  return {recording.catalog(), std::move(blocks), std::make_unique<ShelvedEvents>(shelf)};
} catch (const Error& error) {
  fail("{}: {}", printable(path), error.what());
}

}  // namespace

std::vector<model::Recording> open_all(std::span<const std::string> paths,
                                       const Progress& progress) {
  const double each = 1 / static_cast<double>(paths.size());
  std::vector<model::Recording> recordings;
  const auto shelf = paths.size() > most_open_files ? std::make_shared<Shelf>() : nullptr;
  for (const std::string& path : paths) {
    const double done = each * static_cast<double>(recordings.size());
    model::Recording recording = open_any(path, part_of(progress, done, done + each));
    recordings.push_back(shelf ? shelved(recording, path, shelf) : std::move(recording));
  }
  return recordings;
}

model::Recording merged(std::vector<model::Recording> recordings, const Progress& progress) {
  if (recordings.size() == 1) return std::move(recordings.front());
  return model::scratch_recording(
      [&](model::Builder& builder) { merge(recordings, builder, progress); });
}

std::string name_of_files(std::span<const std::string> paths) {
  std::string first = std::filesystem::path(paths.front()).filename();
  if (paths.size() == 1) return first;
  return first + " and " + count_of(std::ssize(paths) - 1, "other file");
}

}  // namespace kernscope::import
