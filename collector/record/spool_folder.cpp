#include "record/spool_folder.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "spool/job.hpp"
#include "spool/layout.hpp"
#include "spool/python_hook.hpp"
#include "spool/sampling.hpp"
#include "support/error.hpp"
#include "support/file.hpp"

namespace kernscope::record {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view folder_prefix = "kernscope-spool-", random_part = "XXXXXX";
constexpr char marker[] = "made-by-kernscope";

bool is_made_by_us(std::string_view name) {
  constexpr std::string_view names[] = {
      spool::session_file, spool::announcement_file, spool::python_hook_file, spool::annotate_file,
      "checkpoint",        "checkpoint.new"};
  constexpr std::string_view prefixes[] = {spool::process_prefix, spool::notice_prefix,
                                           spool::rank_file_prefix, "own-rank-", "new-"};
  return std::ranges::count(names, name) > 0 ||
         std::ranges::any_of(prefixes, [&](auto prefix) { return name.starts_with(prefix); });
}

}  // namespace

std::string create_spool_folder(const std::string& root) {
  std::string path = fmt::format("{}/{}{}", root, folder_prefix, random_part);
  const std::string trouble =
      "cannot create the spool in " + root + " (KERNSCOPE_SPOOL names another folder)";
  if (mkdtemp(path.data()) == nullptr) fail_with_errno(trouble);
  if (!Descriptor(open((path + "/" + marker).c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600))) {
    const int cause = errno;
    rmdir(path.c_str());
    errno = cause;
    fail_with_errno(trouble);
  }
  return path;
}

bool is_spool_folder(const std::string& path) {
  const std::string name = fs::path(path).filename();
  struct stat status {};
  return name.starts_with(folder_prefix) &&
         name.size() == folder_prefix.size() + random_part.size() &&
         lstat(path.c_str(), &status) == 0 && S_ISDIR(status.st_mode) &&
         status.st_uid == geteuid() && access((path + "/" + marker).c_str(), F_OK) == 0;
}

void remove_spool_folder(const std::string& path) {
  std::error_code error;
  for (fs::directory_iterator entry(path, error), end; entry != end; entry.increment(error)) {
    if (is_made_by_us(entry->path().filename().string())) unlink(entry->path().c_str());
  }
  // While anything is left, such as the file of a late process, the marker stays for another try.
  for (fs::directory_iterator entry(path, error), end; entry != end; entry.increment(error)) {
    if (entry->path().filename() != marker) return;
  }
  unlink((path + "/" + marker).c_str());
  rmdir(path.c_str());
}

}  // namespace kernscope::record
