#pragma once

#include <map>
#include <memory>

#include "record/gpu_watch.hpp"
#include "record/process_reader.hpp"
#include "record/samples/sample_book.hpp"
#include "record/session.hpp"

namespace kernscope::record {

/// The moment at which a recording begins, on each clock.
struct Origin {
  explicit Origin(const Session& session);

  spool::ClockPair monotonic;
  model::Ns unix_ns;
};

struct Ending {
  static constexpr int unknown_signal = -1;

  std::string text;  // Such as "exit code 0".
  int signal = 0;
};

/// Moves records from the spool into the file while the program runs.
class Collector {
 public:
  /// `path` is an empty file.
  Collector(const Session& session, const Origin& origin, const Options& options,
            const std::string& path, const std::vector<std::string>& command, std::int64_t pid);

  /// One short round. Returns whether records are left over for the next.
  bool drain();

  /// Reads all that is in the spool now, and lets no process add more than its present chunk.
  void drain_for_the_last_time();

  void toggle_capture();

  /// Notes the time and the manner of the program's end. Its descendants may still be recording.
  void program_ended(Ending ending);

  void note_left_processes() { tally_.left_processes = true; }

  /// The pids of the processes that are recording, as of the last round.
  std::vector<std::int64_t> recording_processes() const;

  /// Whether nothing more can enter the file: it is full, or the duration is over.
  bool is_over() const;

  /// Whether no process has recorded anything.
  bool is_empty() { return destination_.builder.catalog().processes.empty(); }

  /// Saves what there is. Readers wait for the rest only once the process `pid` has ended.
  void commit_while_awaiting(std::int64_t pid);

  void finish();

  /// For a program that runs on: each part has a file of its own, and capture is off between them.
  void begin_part();
  void end_part(const std::string& next_path);

 private:
  void read_clock();
  void find_new_processes();
  void watch_conditions();
  model::Catalog& up_to_date_catalog();
  Tally tally_so_far() const;
  void finish_file(Tally tally);

  const Session& session_;
  Options options_;
  model::Ns origin_ns_;
  std::int64_t pid_;
  Destination destination_;
  std::map<std::string, std::unique_ptr<ProcessReader>> readers_;  // By file name.
  SampleBook samples_{session_, destination_};
  Tally tally_, tally_before_part_;
  GpuWatch gpu_watch_;
  bool knows_cpus_ = false;
  model::Ns last_commit_ = 0;
  std::optional<model::Ns> program_end_;
};

}  // namespace kernscope::record
