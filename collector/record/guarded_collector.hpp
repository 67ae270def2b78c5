#pragma once

#include "record/collector.hpp"
#include "record/recording_file.hpp"

namespace kernscope::record {

/// How long a collector with nothing to do sleeps.
inline constexpr int idle_ms = 10;

/// A collector whose failure, on a full disk say, ends the recording but not the program.
class GuardedCollector {
 public:
  GuardedCollector(const Session& session, const Plan& plan, RecordingFile& file, std::int64_t pid,
                   Say say);

  /// Does nothing once the recording has ended.
  void use(const std::function<void(Collector&)>& action);

  /// One round, which finishes the file if nothing more can enter it. True if records are left.
  bool drain();

  /// Reads all that is left, and returns the processes that are still recording.
  std::vector<std::int64_t> drain_fully();

  void program_ended(const Ending& ending);
  void finish();

  /// Where the recording is now; empty if there is none, or none any longer.
  std::string path() const { return has_file_ ? file_.present_path() : ""; }

  const std::string& failure() const { return failure_; }

 private:
  void guard(const std::function<void()>& action);
  void stop(std::string failure);
  void stop_if_file_is_gone();
  void count_losses();

  const Session& session_;
  const RecordingFile& file_;
  Say say_;
  std::optional<Collector> collector_;
  bool has_file_ = false;
  std::string failure_;
  std::optional<std::string> ending_;
  std::int64_t dropped_before_failure_ = 0;
};

}  // namespace kernscope::record
