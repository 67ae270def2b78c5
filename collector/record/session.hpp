#pragma once

#include <string>
#include <vector>

#include "record/mapping.hpp"
#include "record/record.hpp"
#include "spool/layout.hpp"

namespace kernscope::record {

/// The spool's folder, which is private to this user and lasts as long as this object.
class Session {
 public:
  Session(const Options& options, const std::string& program);

  /// Takes over the spool of a collector that has died. `file` is its session file, locked.
  Session(std::string folder, Descriptor file);

  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session();

  const std::string& folder() const { return folder_; }
  std::string file(const std::string& name) const { return folder_ + "/" + name; }
  spool::Session& shared() const { return *shared_; }

  /// The reading end of the FIFO in spool/sampling.hpp; none if stacks are not sampled.
  const Descriptor& announcements() const { return announcements_; }

  /// For a collector that is no ancestor of the program, and so may not read its memory unasked.
  void ask_leave_to_read() const;

  /// The names of the processes' files.
  std::vector<std::string> process_files() const;

  spool::ClockPair read_monotonic() const;

  /// The folder outlasts this object, for a later recovery.
  void leave_in_place() { stays_ = true; }

 private:
  void create_shared_page(const Options& options, const std::string& program);
  void invite_announcements();

  std::string folder_;
  Descriptor file_, announcements_;
  Mapping<spool::Session> shared_;
  bool stays_ = false;
};

inline constexpr std::string_view no_room_for_spool =
    "no folder has room for the spool (KERNSCOPE_SPOOL names one)";

/// The folder in which a new spool goes; empty if none has room.
std::string spool_root();

/// This user's spools, live or not, in all the folders where one may be.
std::vector<std::string> existing_spools();

}  // namespace kernscope::record
