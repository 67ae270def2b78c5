// What went wrong in a run, and how the user is told.
#pragma once

#include <map>
#include <string>

#include "model/catalog.hpp"
#include "record/record.hpp"
#include "spool/records.hpp"

namespace kernscope::record {

class Archive;

/// Summed over the processes that have finished.
struct Tally {
  std::int64_t dropped = 0, dropped_by_spool = 0;
  std::int64_t launches = 0, gpu_records = 0;
  std::int64_t launches_without_record = 0;
  std::int64_t lost_at_exit = 0;  // Work whose records died with a process that could not flush.
  std::int64_t orphans = 0, untimed = 0, misplaced = 0;
  std::int64_t failed_processes = 0;
  bool started_cuda = false, used_full_mode = false;
  bool file_full = false, capture_never_on = false;
  bool cut_short = false;       // The user would not wait for the program's descendants.
  bool left_processes = false;  // Some ran on that had not begun to record.
  int signal = 0;               // That killed the program.
  bool is_recovered = false;
  std::map<spool::Problem::What, std::string> problems;
  std::vector<std::string> open_work;  // Of the processes that did not end in good order.

  static constexpr std::int64_t Tally::*counts[] = {&Tally::dropped,
                                                    &Tally::dropped_by_spool,
                                                    &Tally::launches,
                                                    &Tally::gpu_records,
                                                    &Tally::launches_without_record,
                                                    &Tally::lost_at_exit,
                                                    &Tally::orphans,
                                                    &Tally::untimed,
                                                    &Tally::misplaced,
                                                    &Tally::failed_processes};

  void add_open_work(const std::vector<std::string>& sentences);
  void keep(Archive& archive);
};

/// The counts that have been added since an earlier tally.
Tally since(const Tally& earlier, Tally tally);

void add_notices(const Tally& tally, const Options& options, model::Catalog& catalog);

}  // namespace kernscope::record
