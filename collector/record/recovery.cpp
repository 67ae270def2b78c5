#include "record/recovery.hpp"

#include <endian.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <ctime>
#include <filesystem>
#include <fstream>

#include "record/collector.hpp"
#include "record/spool_folder.hpp"
#include "store/sqlite.hpp"
#include "support/held_file.hpp"
#include "support/process.hpp"

namespace kernscope::record {
namespace {

namespace fs = std::filesystem;

// Enough for a full disk to be cleared, and no spool can trouble every command for good.
constexpr std::uint32_t max_attempts = 10;

// A new collector takes a moment to lock its spool.
void remove_unless_new(const std::string& folder) {
  struct stat status {};
  if (stat(folder.c_str(), &status) != 0 || std::time(nullptr) - status.st_mtime < 10) return;
  remove_spool_folder(folder);
}

bool is_session_of_this_version(const Descriptor& file) {
  std::uint64_t layout = 0;
  return lseek(file.get(), 0, SEEK_END) == sizeof(spool::Session) &&
         pread(file.get(), &layout, sizeof layout, 0) > 0 && layout == spool::layout_id;
}

// Pids are reused, but no other process has been told of this spool.
bool program_runs(const Session& session) {
  const spool::Session& shared = session.shared();
  if (shared.program_exit_code >= 0 || !is_running(shared.program)) return false;
  const std::string process = fmt::format("/proc/{}/", shared.program.load());
  const std::string name = fs::path(session.folder()).filename();
  return read_small_file(process + "environ").find(name) != std::string::npos ||
         read_small_file(process + "maps").find(name) != std::string::npos;
}

// As the file stands, with no journal rolled back. None if it is half written, or no recording.
std::optional<model::Ns> origin_in(const std::string& path) {
  if (!fs::is_regular_file(path)) return std::nullopt;
  try {
    store::Database database(path, store::Database::Access::foreign);
    const model::Ns origin = database.integer("SELECT origin_unix_ns FROM _run");
    return origin != 0 ? std::optional(origin) : std::nullopt;
  } catch (const Error&) {
    return std::nullopt;
  }
}

// A journal holds the row of its run, and so the origin, as SQLite stores a number.
bool has_own_journal(const std::string& path, const Plan& plan) {
  const std::uint64_t origin = htobe64(plan.origin.unix_ns);
  const std::string_view bytes(reinterpret_cast<const char*>(&origin), sizeof origin);
  return read_small_file(path + "-journal").find(bytes) != std::string::npos;
}

void remove_journal_of(const Plan& plan) {
  const HeldFile journal(plan.path + "-journal");
  if (has_own_journal(plan.path, plan)) journal.remove();
}

bool is_database(const std::string& path) {
  std::string start(6, '\0');
  return fs::is_regular_file(path) && std::ifstream(path).read(start.data(), std::ssize(start)) &&
         start == "SQLite";
}

// A half-written file shows no origin. Its journal has the name that it had when the commit began.
bool is_renamed_recording(const std::string& path, const Plan& plan) {
  if (identity_of(path) != plan.file_identity) return false;
  if (const std::optional<model::Ns> origin = origin_in(path)) return origin == plan.origin.unix_ns;
  return is_database(path) && (has_own_journal(plan.path, plan) || has_own_journal(path, plan));
}

// A checkpoint has the file's name at that time. A later one is found if it is in the same folder.
void follow_rename(Plan& plan) {
  if (identity_of(plan.path) == plan.file_identity) return;
  std::error_code error;
  for (fs::directory_iterator entry(fs::path(plan.path).parent_path(), error), end; entry != end;
       entry.increment(error)) {
    const std::string path = entry->path();
    if (entry->is_symlink(error) || !is_renamed_recording(path, plan)) continue;
    // Without its journal, a commit that was cut short could not be undone.
    if (has_own_journal(plan.path, plan)) fs::rename(plan.path + "-journal", path + "-journal");
    plan.path = path;
    return;
  }
}

// Any reader would roll the run's journal back into a file that has taken its place.
bool was_replaced(const Plan& plan) {
  const std::optional<model::Ns> origin = origin_in(plan.path);
  const bool is_same_file = identity_of(plan.path) == plan.file_identity;
  // A copy of this run's file needs the journal. And `cp` keeps the inode that it writes over.
  if (origin == plan.origin.unix_ns) return !is_same_file;
  if (is_same_file && !origin) return false;
  remove_journal_of(plan);
  return true;
}

// Reading it also rolls back a commit that the kill has cut short, which may leave it empty.
std::optional<model::Catalog> catalog_in(const std::string& path) {
  try {
    return store::open(path).catalog();
  } catch (const Error&) {
    if (fs::file_size(path) > 0) throw;
    return std::nullopt;
  }
}

// Processes that were found after the checkpoint will be found again.
Earlier cut_back(model::Catalog catalog, const Commit& commit) {
  if (commit.tracks > catalog.tracks.size() || commit.processes > catalog.processes.size()) {
    fail("the file is older than its checkpoint");
  }
  catalog.tracks.resize(commit.tracks);
  catalog.processes.resize(commit.processes);
  const auto is_later = [&](const auto& row) {
    return row.process >= std::ssize(catalog.processes);
  };
  std::erase_if(catalog.threads, is_later);
  std::erase_if(catalog.contexts, is_later);
  std::erase_if(catalog.streams, is_later);
  return {std::move(catalog), commit.events};
}

Ending ending_of(const spool::Session& shared) {
  if (shared.program_exit_code < 0) return {"killed", Ending::unknown_signal};
  return {fmt::format("exit code {}", shared.program_exit_code.load())};
}

// Returns whether the recording is finished.
bool collect(const Session& session, Collector& collector) {
  // Asked first: whatever a dead program wrote is then sure to be seen.
  const bool has_ended = !program_runs(session);
  // A program that still runs may write as fast as this reads.
  const std::int64_t deadline = spool::clock_ns(CLOCK_MONOTONIC) + 10'000'000'000;
  while (collector.drain() && (has_ended || spool::clock_ns(CLOCK_MONOTONIC) < deadline)) {
  }
  if (!collector.is_over() && (!has_ended || !collector.recording_processes().empty())) {
    collector.hand_over();
    return false;
  }
  if (has_ended && !collector.knows_ending()) collector.program_ended(ending_of(session.shared()));
  collector.finish();
  return true;
}

// Returns whether the spool is of no more use.
bool recover(const Session& session, const Plan& plan, Archive& state, const Say& say) {
  // A file that was moved to another folder may be unreadable without its journal.
  if (!fs::exists(plan.path) && has_own_journal(plan.path, plan) &&
      session.shared().failed_recoveries < max_attempts) {
    fail("it has gone, half written; move it back, or else remove {}-journal", plan.path);
  }
  if (was_replaced(plan)) return true;
  std::optional<model::Catalog> catalog = catalog_in(plan.path);
  const bool has_state = !state.is_used_up();
  const bool is_this_run =
      catalog ? catalog->run.origin_unix_ns == plan.origin.unix_ns && !catalog->run.finished
              : !has_state;
  if (!is_this_run) return true;

  std::optional<Earlier> earlier;
  if (catalog && has_state) {
    Commit commit;
    state(commit);
    earlier = cut_back(std::move(*catalog), commit);
  } else {
    fs::resize_file(plan.path, 0);
  }
  Collector collector(session, plan, earlier ? &*earlier : nullptr, state);
  const bool is_finished = collect(session, collector);
  if (is_finished) say(fmt::format("recovered {}, whose collector was killed", plan.path));
  return is_finished;
}

void attend_to(const std::string& folder, const Say& say) {
  Descriptor file(open((folder + "/" + spool::session_file).c_str(), O_RDWR | O_CLOEXEC));
  if (file && flock(file.get(), LOCK_SH | LOCK_NB) != 0) return;
  if (!file || !is_session_of_this_version(file)) return remove_unless_new(folder);
  if (flock(file.get(), LOCK_EX | LOCK_NB) != 0) return;

  Session session(folder, std::move(file));
  std::optional<Archive> state = read_checkpoint(session);
  std::uint32_t& failures = session.shared().failed_recoveries;
  if (!state || failures++ >= max_attempts) return;
  Plan plan;
  try {
    (*state)(plan);
    follow_rename(plan);
    if (recover(session, plan, *state, say)) return;
    failures = 0;
  } catch (const std::exception& error) {
    say(fmt::format("cannot recover {} from {}: {}", plan.path, folder, error.what()));
  }
  session.leave_in_place();
}

}  // namespace

void recover_orphaned_spools(const Say& say) {
  for (const std::string& folder : existing_spools()) {
    try {
      attend_to(folder, say);
    } catch (const std::exception& error) {
      say(fmt::format("cannot recover {}: {}", folder, error.what()));
    }
  }
}

}  // namespace kernscope::record
