#include "support/output_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>
#include <random>

#include "support/error.hpp"
#include "support/file.hpp"

namespace kernscope {
namespace {

[[noreturn]] void fail_as_taken(const std::string& path) {
  fail("{}: the file exists; choose another name, or pass --force to replace it", path);
}

Descriptor create_new(const std::string& path) {
  return Descriptor(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
}

}  // namespace

OutputFile::OutputFile(std::string path, Overwrite overwrite)
    : path_(std::move(path)), overwrite_(overwrite) {
  if (path_.empty()) fail("the name of the output file is empty");
  struct stat status {};
  if (stat(path_.c_str(), &status) == 0) {
    if (S_ISDIR(status.st_mode)) fail("{}: this is a folder; name a file", path_);
    if (!S_ISREG(status.st_mode) || path_ == "/dev/stdout" || path_ == "/dev/stderr") return;
    if (overwrite_ == Overwrite::no) fail_as_taken(path_);
  }
  const std::string folder = path_.substr(0, path_.rfind('/') + 1);
  const std::string draft = fmt::format("{}.kscope-{:08x}.part", folder, std::random_device()());
  if (!create_new(draft)) fail_with_errno(path_ + ": cannot create the file");
  draft_ = draft;
}

OutputFile::~OutputFile() {
  if (!draft_.empty()) unlink(draft_.c_str());
}

void OutputFile::publish() {
  if (draft_.empty()) return;
  // Claiming the name first settles a race between two writers, also on network file systems.
  if (overwrite_ == Overwrite::no && !create_new(path_)) {
    if (errno == EEXIST) fail_as_taken(path_);
    fail_with_errno(path_ + ": cannot create the file");
  }
  if (std::rename(draft_.c_str(), path_.c_str()) != 0) fail_with_errno(path_);
  draft_.clear();
  // SQLite would roll the journal of a replaced recording into the new one.
  unlink((path_ + "-journal").c_str());
}

}  // namespace kernscope
