#include "import/several.hpp"

#include <filesystem>

#include "import/import.hpp"
#include "model/scratch.hpp"
#include "support/progress_part.hpp"
#include "support/units.hpp"

namespace kernscope::import {

std::vector<model::Recording> open_all(std::span<const std::string> paths,
                                       const Progress& progress) {
  const double each = 1 / static_cast<double>(paths.size());
  std::vector<model::Recording> recordings;
  for (const std::string& path : paths) {
    const double done = each * static_cast<double>(recordings.size());
    recordings.push_back(open_any(path, part_of(progress, done, done + each)));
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
