// A file in the spool from which another collector can take over: the plan of the recording, and
// the collector's state at a commit. The spool keeps every record that came after that commit.
#pragma once

#include <optional>

#include "model/event.hpp"
#include "record/archive.hpp"
#include "record/session.hpp"

namespace kernscope::record {

/// The moment at which a recording begins, on each clock.
struct Origin {
  Origin() = default;
  explicit Origin(const Session& session);

  spool::ClockPair monotonic{};
  model::Ns unix_ns = 0;
};

/// What is settled before the program starts.
struct Plan {
  Origin origin;
  Options options;
  std::string path;           // Absolute.
  std::string command;        // With secrets masked.
  std::string file_identity;  // Of the file that this run has made.
  bool is_recoverable = true;

  void keep(Archive& archive);
};

/// Its origin is now.
Plan plan_for(const Session& session, const Options& options, const std::string& path,
              const std::vector<std::string>& command);

/// Replaces the checkpoint in one step; if that fails, none is left. The archive starts with a
/// plan.
void write_checkpoint(const Session& session, const Archive& archive);

/// The first checkpoint, which has no state yet.
void write_checkpoint(const Session& session, Plan plan);

void remove_checkpoint(const Session& session);

/// None if there is none, if it is damaged, or if another version or an earlier boot wrote it.
std::optional<Archive> read_checkpoint(const Session& session);

}  // namespace kernscope::record
