#pragma once

#include <optional>

#include "record/record.hpp"
#include "support/held_file.hpp"

namespace kernscope::record {

/// Claims the recording's name before the program starts, so that no two runs share one. An older
/// file that --force replaces goes only once the program has started. If its folder takes no files,
/// the recording goes to the temporary folder, so that a job is not lost for its profile's sake.
class RecordingFile {
 public:
  RecordingFile(const std::vector<std::string>& command, const Options& options, std::int64_t pid,
                const Say& say);
  RecordingFile(const RecordingFile&) = delete;
  RecordingFile& operator=(const RecordingFile&) = delete;
  ~RecordingFile();

  const std::string& path() const { return file_->path(); }

  /// Where the file is now, once it has begun; empty if it has been removed or replaced.
  std::string present_path() const { return held_.is_at(path()) ? path() : held_.path(); }

  std::string identity() const { return identity_of(file_->draft_path()); }
  void remove() const { held_.remove(); }

  bool replaces_another() const;

  /// From here on the file exists, empty, and stays.
  void begin();

 private:
  void claim_free_name(const std::string& stem);
  void create(const std::string& name, Overwrite overwrite);

  std::optional<OutputFile> file_;
  HeldFile held_;
  bool claimed_ = false, begun_ = false;
};

}  // namespace kernscope::record
