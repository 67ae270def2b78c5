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
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session();

  const std::string& folder() const { return folder_; }
  spool::Session& shared() const { return *shared_; }

  /// The reading end of the FIFO in spool/sampling.hpp; none if stacks are not sampled.
  const Descriptor& announcements() const { return announcements_; }

  /// For a collector that is no ancestor of the program, and so may not read its memory unasked.
  void ask_leave_to_read() const;

  /// The names of the processes' files.
  std::vector<std::string> process_files() const;

 private:
  void create_shared_page(const Options& options, const std::string& program);
  void invite_announcements();

  std::string folder_;
  Descriptor file_, announcements_;
  Mapping<spool::Session> shared_;
};

}  // namespace kernscope::record
