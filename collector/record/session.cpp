#include "record/session.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "record/absent_ranks.hpp"
#include "record/cupti_search.hpp"
#include "record/python_hook.hpp"
#include "record/samples/linux_kernel.hpp"
#include "record/spool_folder.hpp"
#include "spool/sampling.hpp"
#include "spool/text_hash.hpp"
#include "support/file_system.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

namespace kernscope::record {
namespace {

namespace fs = std::filesystem;

std::uintmax_t free_bytes(const std::string& folder) {
  std::error_code error;
  const fs::space_info space = fs::space(folder, error);
  return error || access(folder.c_str(), W_OK) != 0 ? 0 : space.available;
}

// Best first.
std::vector<std::string> possible_roots() {
  // Clusters often point TMPDIR at a network file system, whose locks and mappings will not do.
  const std::string local = is_on_network(temporary_folder()) ? "/tmp" : temporary_folder();
  std::vector<std::string> roots{variable("KERNSCOPE_SPOOL"), "/dev/shm", local};
  // Shared memory is local to the node and never waits for a disk. But containers get 64 MB of it,
  // which data loaders need.
  if (free_bytes(roots[1]) < (1U << 30)) std::swap(roots[1], roots[2]);
  std::erase(roots, "");
  return roots;
}

// The program may need that space too.
std::uint32_t chunk_limit_in(const std::string& folder) {
  const std::string text = variable("KERNSCOPE_SPOOL_MIB");
  const auto megabytes = number_in<std::uint32_t>(text);
  if (!text.empty() && megabytes.value_or(0) == 0) {
    fail("KERNSCOPE_SPOOL_MIB must be a whole number from 1, not '{}'", text);
  }
  const std::uintmax_t bytes =
      megabytes ? std::uintmax_t{*megabytes} << 20 : spool::max_chunks * spool::chunk_bytes;
  return static_cast<std::uint32_t>(
      std::min({bytes, free_bytes(folder) / 4, std::uintmax_t{1} << 40}) / spool::chunk_bytes);
}

std::vector<std::string> names_starting_with(const std::string& folder, std::string_view prefix) {
  std::vector<std::string> names;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; entry != end; entry.increment(error)) {
    std::string name = entry->path().filename();
    if (name.starts_with(prefix)) names.push_back(std::move(name));
  }
  return names;
}

// The kernel keeps time by the TSC only if it is steady, and agrees across all cores.
bool tsc_is_reliable() {
  return read_small_file("/sys/devices/system/clocksource/clocksource0/current_clocksource") ==
         "tsc\n";
}

template <std::size_t size>
void append_if_room(char (&field)[size], const std::string& text) {
  const std::size_t used = std::strlen(field);
  if (used + text.size() < size) text.copy(field + used, text.size());
}

}  // namespace

std::string spool_root() {
  for (const std::string& root : possible_roots()) {
    if (free_bytes(root) >= 4 * spool::chunk_bytes) return fs::absolute(root);
  }
  return "";
}

std::vector<std::string> existing_spools() {
  std::vector<std::string> folders;
  for (const std::string& root : possible_roots()) {
    for (const std::string& name : names_starting_with(root, "kernscope-")) {
      std::string folder = fs::path(root) / name;
      if (is_spool_folder(folder)) folders.push_back(std::move(folder));
    }
  }
  return folders;
}

Session::Session(std::string folder, Descriptor file)
    : folder_(std::move(folder)),
      file_(std::move(file)),
      shared_(map_shared<spool::Session>(file_, 0)) {}

Session::Session(const Options& options, const std::string& program) {
  const std::string root = spool_root();
  if (root.empty()) fail("{}", no_room_for_spool);
  folder_ = create_spool_folder(root);
  try {
    create_shared_page(options, program);
    remember_own_rank(folder_);
    offer_python_hook(folder_, options.annotate);
    if (options.host_sampling) invite_announcements();
  } catch (...) {
    remove_spool_folder(folder_);
    throw;
  }
}

Session::~Session() {
  if (stays_) return;
  shared_->closed = true;
  remove_spool_folder(folder_);
  shared_->root_released = true;
}

void Session::create_shared_page(const Options& options, const std::string& program) {
  const std::string path = folder_ + "/" + spool::session_file;
  file_ = Descriptor(open(path.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
  if (!file_ || flock(file_.get(), LOCK_EX) != 0 ||
      (errno = posix_fallocate(file_.get(), 0, sizeof(spool::Session))) != 0) {
    fail_with_errno("cannot create the spool in " + folder_);
  }
  shared_ = map_shared<spool::Session>(file_, 0);
  shared_->layout = spool::layout_id;
  shared_->ticks_are_tsc = tsc_is_reliable();
  shared_->api_mode = options.api_mode;
  shared_->managed_memory = options.managed_memory;
  // Reads are kept by the calls round them, which that mode does not see as they happen.
  shared_->timer_audit = options.timer_audit && options.api_mode != spool::ApiMode::records;
  shared_->sync_depth = options.sync_depth;
  shared_->chunk_limit = chunk_limit_in(folder_);
  shared_->program_exit_code = -1;
  if (!options.capture_range.empty()) {
    shared_->capture_range_hash = spool::text_hash(options.capture_range);
  }
  if (!options.cupti.empty()) append_if_room(shared_->cupti_path, fs::absolute(options.cupti));
  for (const std::string& folder : cupti_folders(program)) {
    append_if_room(shared_->cupti_folders, folder + ":");
  }
}

void Session::invite_announcements() {
  const std::string path = folder_ + "/" + spool::announcement_file;
  if (mkfifo(path.c_str(), 0600) != 0) return;
  announcements_ = Descriptor(open(path.c_str(), O_RDWR | O_NONBLOCK | O_CLOEXEC));
  shared_->sample_stacks = static_cast<bool>(announcements_);
  shared_->sample_by_timer = fires_in_user_code(running_kernel());
}

void Session::ask_leave_to_read() const {
  shared_->reader = getpid();
}

spool::ClockPair Session::read_monotonic() const {
  return spool::read_clock_pair(shared_->ticks_are_tsc,
                                [] { return spool::clock_ns(CLOCK_MONOTONIC); });
}

std::vector<std::string> Session::process_files() const {
  return names_starting_with(folder_, spool::process_prefix);
}

}  // namespace kernscope::record
