#pragma once

#include <map>
#include <memory>

#include "record/checkpoint.hpp"
#include "record/gpu_watch.hpp"
#include "record/process_reader.hpp"
#include "record/samples/sample_book.hpp"
#include "record/session.hpp"
#include "support/held_file.hpp"

namespace kernscope::record {

struct Ending {
  static constexpr int unknown_signal = -1;

  std::string text;  // Such as "exit code 0".
  int signal = 0;
};

/// Moves records from the spool into the file while the program runs.
class Collector {
 public:
  /// The plan's file is empty.
  Collector(const Session& session, Plan plan, std::int64_t pid);

  /// Takes over from one that was killed: from its checkpoint's state and the file as it then was,
  /// or without `earlier` from the start.
  Collector(const Session& session, Plan plan, const Earlier* earlier, Archive& state);

  /// One short round. Returns whether records are left over for the next.
  bool drain();

  /// Reads all that is in the spool now, and lets no process add more than its present chunk.
  void drain_for_the_last_time();

  void toggle_capture();

  /// Notes the time and the manner of the program's end. Its descendants may still be recording.
  void program_ended(Ending ending);

  bool knows_ending() const { return program_end_.has_value(); }

  void note_left_processes() { tally_.left_processes = true; }

  /// The pids of the processes that are recording, as of the last round.
  std::vector<std::int64_t> recording_processes() const;

  /// Whether nothing more can enter the file: it is full, or the duration is over.
  bool is_over() const;

  /// Lost records that no file in the spool counts any longer.
  std::int64_t dropped_by_released_processes() const { return dropped_by_released_; }

  /// Whether no process has recorded anything.
  bool is_empty() { return destination_.builder.catalog().processes.empty(); }

  /// Saves what there is. Readers wait for the rest only once the process `pid` has ended.
  void commit_while_awaiting(std::int64_t pid);

  /// Saves what there is, for a later collector to take over.
  void hand_over();

  void finish();

  /// For a program that runs on: each part has a file of its own, and capture is off between them.
  void begin_part();
  void end_part(const std::string& next_path);

 private:
  void begin_run();
  void read_clock();
  void find_new_processes();
  void watch_conditions();
  model::Catalog& up_to_date_catalog();
  void describe_open_work();
  void save_if_due();
  bool is_settled() const;
  void take_checkpoint();
  void release_spool();
  void keep(Archive& archive);
  Tally tally_so_far() const;
  void finish_file(Tally tally);

  const Session& session_;
  Plan plan_;
  std::int64_t pid_;
  Destination destination_;
  HeldFile held_file_{plan_.path};
  std::map<std::string, std::unique_ptr<ProcessReader>> readers_;  // By file name.
  SampleBook samples_{session_, destination_};
  std::map<std::string, std::uint32_t> spent_;  // Files of processes that have ended: their chunks.
  Tally tally_, tally_before_part_;
  GpuWatch gpu_watch_;
  bool knows_cpus_ = false;
  std::int64_t dropped_by_released_ = 0;
  std::size_t checkpoint_bytes_ = 0;
  model::Ns last_commit_ = 0;
  std::optional<model::Ns> program_end_;
};

}  // namespace kernscope::record
