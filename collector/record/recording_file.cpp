#include "record/recording_file.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>

#include "record/session.hpp"
#include "support/command_line.hpp"
#include "support/process.hpp"

namespace kernscope::record {
namespace {

constexpr std::int64_t smallest_size_limit = 200'000;

bool is_taken(const std::string& path) {
  std::error_code ignored;
  return exists(std::filesystem::symlink_status(path, ignored));
}

// Empty if the folder takes new files, and also if it is missing, which is a slip to be refused.
std::string obstacle_in(const std::string& folder) {
  constexpr std::uintmax_t least_bytes = 256 * 1024;
  const char* name = folder.empty() ? "." : folder.c_str();
  if (access(name, W_OK) != 0) return errno == EACCES || errno == EROFS ? std::strerror(errno) : "";
  std::error_code error;
  const std::filesystem::space_info space = std::filesystem::space(name, error);
  // Some file systems give no sizes at all.
  const bool is_full = !error && space.capacity > 0 && space.available < least_bytes;
  return is_full ? std::strerror(ENOSPC) : "";
}

}  // namespace

std::string expand_file_pattern(const std::string& pattern, std::int64_t pid) {
  std::string path;
  for (std::string_view rest = pattern; !rest.empty();) {
    std::size_t length = 2;
    if (rest.starts_with("%p")) {
      path += std::to_string(pid);
    } else if (rest.starts_with("%h")) {
      path += host_name();
    } else if (rest.starts_with("%%")) {
      path += '%';
    } else if (rest.starts_with("%q{") && rest.find('}') != std::string::npos) {
      length = rest.find('}') + 1;
      const std::string name(rest.substr(3, length - 4));
      const char* value = std::getenv(name.c_str());
      if (value == nullptr) fail("{}: the variable {} is not set", pattern, name);
      path += value;
    } else if (rest.starts_with('%')) {
      fail("{}: a % must start %p, %h, %q{{VARIABLE}} or %%", pattern);
    } else {
      path += rest.front();
      length = 1;
    }
    rest.remove_prefix(length);
  }
  return path;
}

RecordingFile::RecordingFile(const std::vector<std::string>& command, const Options& options,
                             std::int64_t pid, const Say& say) {
  if (options.max_bytes > 0 && options.max_bytes < smallest_size_limit) {
    fail("the size limit must be at least {} bytes", smallest_size_limit);
  }
  const std::filesystem::path wanted = options.output.empty()
                                           ? short_name_of(command) + ".kscope"
                                           : expand_file_pattern(options.output, pid);
  if (const std::string why = obstacle_in(wanted.parent_path());
      !why.empty() && (options.output.empty() || !is_taken(wanted))) {
    const std::string spare =
        obstacle_in(temporary_folder()).empty() ? temporary_folder() : spool_root();
    claim_free_name(spare / wanted.stem());
    chmod(path().c_str(), S_IRUSR | S_IWUSR);  // That folder is everybody's.
    say(fmt::format("cannot create {}: {}; recording to {}", wanted.string(), why, path()));
    return;
  }
  if (options.output.empty() && options.overwrite == Overwrite::no) {
    claim_free_name(short_name_of(command));
    return;
  }
  create(wanted, options.overwrite);
  if (file_->draft_path() == path()) fail("{}: a recording must be an ordinary file", path());
  claimed_ = options.overwrite == Overwrite::no;
  if (claimed_) file_->publish();
}

RecordingFile::~RecordingFile() {
  if (claimed_ && !begun_) remove();
}

void RecordingFile::create(const std::string& name, Overwrite overwrite) {
  held_ = HeldFile(file_.emplace(name, overwrite).draft_path());
}

void RecordingFile::claim_free_name(const std::string& stem) {
  for (int number = 1; !claimed_; ++number) {
    const std::string name = stem + (number > 1 ? fmt::format("-{}", number) : "") + ".kscope";
    if (is_taken(name)) continue;
    try {
      create(name, Overwrite::no);
      file_->publish();
      claimed_ = true;
    } catch (const Error&) {
      // Another rank may have been quicker.
      if (!is_taken(name)) throw;
    }
  }
}

bool RecordingFile::replaces_another() const {
  return !claimed_ && is_taken(path());
}

void RecordingFile::begin() {
  file_->publish();
  begun_ = true;
}

}  // namespace kernscope::record
