#include "support/held_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>

namespace kernscope {

HeldFile::HeldFile(std::string path)
    : first_path_(std::move(path)), file_(open(first_path_.c_str(), O_PATH | O_CLOEXEC)) {}

bool HeldFile::is_at(const std::string& path) const {
  struct stat held {};
  struct stat named {};
  return fstat(file_.get(), &held) == 0 && stat(path.c_str(), &named) == 0 &&
         held.st_dev == named.st_dev && held.st_ino == named.st_ino;
}

std::string HeldFile::path() const {
  if (is_at(first_path_)) return first_path_;
  // A second rename may come between reading the name and checking it.
  for (int attempt = 0; attempt < 3; ++attempt) {
    std::error_code ignored;
    const auto now =
        std::filesystem::read_symlink(fmt::format("/proc/self/fd/{}", file_.get()), ignored);
    // NFS and FUSE hide a removed file under such a name while it is open.
    const std::string name = now.filename();
    if (name.starts_with(".nfs") || name.starts_with(".fuse_hidden")) break;
    if (is_at(now)) return now;
  }
  return "";
}

void HeldFile::remove() const {
  unlink(path().c_str());
}

std::string identity_of(const std::string& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) return "";
  // The number of a removed file is soon given to another. Not every file system knows births.
  struct statx more {};
  statx(AT_FDCWD, path.c_str(), 0, STATX_BTIME, &more);
  const statx_timestamp birth =
      (more.stx_mask & STATX_BTIME) != 0 ? more.stx_btime : statx_timestamp{};
  return fmt::format("{} {} {} {}", status.st_dev, status.st_ino, birth.tv_sec, birth.tv_nsec);
}

}  // namespace kernscope
